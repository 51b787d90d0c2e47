package dev.picket.faults;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Edits the instructions of one method of a provider class. Every edit must match at least once.
 */
record BytecodePatch(String className, String methodName, List<Edit> edits) {
  /** Applies {@code replacement} to each instruction that satisfies {@code matcher}. */
  record Edit(String description, Predicate<CodeElement> matcher, CodeTransform replacement) {
    static Edit replaceCall(String callee, Consumer<CodeBuilder> emitter) {
      return transformCall(callee, (code, _) -> emitter.accept(code));
    }

    static Edit appendToCall(String callee, Consumer<CodeBuilder> emitter) {
      return transformCall(callee, (code, call) -> emitter.accept(code.with(call)));
    }

    static Edit replaceFieldRead(String field, Consumer<CodeBuilder> emitter) {
      return new Edit(
          "read " + field,
          element -> element instanceof FieldInstruction read && read.name().equalsString(field),
          (code, _) -> emitter.accept(code));
    }

    private static Edit transformCall(String callee, CodeTransform replacement) {
      return new Edit(
          "call " + callee,
          element -> element instanceof InvokeInstruction call && call.name().equalsString(callee),
          replacement);
    }
  }

  /** Returns a patch for the class {@code relativeName} under {@code dev.picket.internal}. */
  static BytecodePatch of(String relativeName, String methodName, Edit... edits) {
    return new BytecodePatch("dev.picket.internal." + relativeName, methodName, List.of(edits));
  }

  /** Defines the patched class in place of the original, which must not have been loaded. */
  void defineClass() throws ReflectiveOperationException {
    byte[] bytes = transform();
    String packageName = className.substring(0, className.lastIndexOf('.'));
    Class<?> packageInfo = Class.forName(packageName + ".package-info");
    MethodHandles.privateLookupIn(packageInfo, MethodHandles.lookup()).defineClass(bytes);
  }

  /**
   * Returns the patched class file.
   *
   * @throws IllegalStateException if the class, the method or the target of an edit does not exist
   */
  byte[] transform() {
    List<Edit> unmatched = new ArrayList<>(edits);
    CodeTransform applyEdits =
        (code, element) -> {
          for (Edit edit : edits) {
            if (edit.matcher.test(element)) {
              unmatched.remove(edit);
              edit.replacement.accept(code, element);
              return;
            }
          }
          code.with(element);
        };
    byte[] bytes =
        ClassFile.of()
            .transformClass(
                ClassFile.of().parse(readClassFile()),
                ClassTransform.transformingMethodBodies(
                    method -> method.methodName().equalsString(methodName), applyEdits));
    if (!unmatched.isEmpty()) {
      throw new IllegalStateException(
          "%s.%s has no instruction '%s'; update its Mutation"
              .formatted(className, methodName, unmatched.getFirst().description));
    }
    return bytes;
  }

  private byte[] readClassFile() {
    String path = "/" + className.replace('.', '/') + ".class";
    try (InputStream in = BytecodePatch.class.getResourceAsStream(path)) {
      if (in == null) {
        throw new IllegalStateException(
            "Class " + className + " does not exist; update its Mutation");
      }
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
