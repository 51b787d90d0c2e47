package dev.picket.internal.key.bytecode;

import dev.picket.internal.util.Reflection;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the bytecode of methods outside the JDK, in the class files that their loaders provide. */
final class MethodBodies {
  enum Dispatch {
    STATIC,
    SPECIAL,
    VIRTUAL
  }

  record Body(Class<?> owner, MethodTypeDesc type, CodeAttribute code, boolean isPrivate) {
    List<Instruction> listInstructions() {
      return code.elementStream()
          .filter(Instruction.class::isInstance)
          .map(Instruction.class::cast)
          .toList();
    }
  }

  record Call(Dispatch dispatch, ClassDesc owner, String name, MethodTypeDesc type) {
    static Call of(InvokeInstruction call) {
      Dispatch dispatch =
          switch (call.opcode()) {
            case INVOKESTATIC -> Dispatch.STATIC;
            case INVOKESPECIAL -> Dispatch.SPECIAL;
            default -> Dispatch.VIRTUAL;
          };
      return new Call(
          dispatch, call.owner().asSymbol(), call.name().stringValue(), call.typeSymbol());
    }

    static Call of(DirectMethodHandleDesc handle) {
      Dispatch dispatch =
          switch (handle.kind()) {
            case STATIC, INTERFACE_STATIC -> Dispatch.STATIC;
            case VIRTUAL, INTERFACE_VIRTUAL -> Dispatch.VIRTUAL;
            default -> Dispatch.SPECIAL;
          };
      var type = MethodTypeDesc.ofDescriptor(handle.lookupDescriptor());
      return new Call(dispatch, handle.owner(), handle.methodName(), type);
    }

    /** Whether it calls {@code methodName} of Commons Lang's EqualsBuilder, in any version. */
    boolean isOfEqualsBuilder(String methodName) {
      return name.equals(methodName)
          && owner.packageName().startsWith("org.apache.commons.lang")
          && owner.displayName().equals("EqualsBuilder");
    }

    /** Includes the receiver. */
    int getArgumentCount() {
      return type.parameterCount() + (dispatch == Dispatch.STATIC ? 0 : 1);
    }
  }

  private final Map<Class<?>, Optional<ClassModel>> models = new HashMap<>();

  /** Loads, without initializing it, a class that {@code referrer} names; null if it is absent. */
  static @Nullable Class<?> loadClass(Class<?> referrer, ClassDesc name) {
    if (!name.isClassOrInterface()) {
      return null;
    }
    String descriptor = name.descriptorString();
    String binaryName = descriptor.substring(1, descriptor.length() - 1).replace('/', '.');
    return Reflection.findClass(binaryName, referrer.getClassLoader());
  }

  /** Returns the implementation of the lambda that {@code call} creates, if it creates one. */
  static @Nullable DirectMethodHandleDesc findLambda(InvokeDynamicInstruction call) {
    return call.bootstrapMethod().owner().displayName().equals("LambdaMetafactory")
        ? (DirectMethodHandleDesc) call.bootstrapArgs().get(1)
        : null;
  }

  /** Returns the code that an instance of {@code start} runs; null if that is not available. */
  @Nullable Body findBody(Class<?> start, String name, MethodTypeDesc type) {
    var supertypes = new ArrayList<>(Reflection.streamHierarchy(start).toList());
    // Appends the interfaces, for their default methods, while it iterates.
    for (int i = 0; i < supertypes.size(); i++) {
      Class<?> ancestor = supertypes.get(i);
      if (Reflection.isJdk(ancestor)) {
        continue;
      }
      ClassModel model = models.computeIfAbsent(ancestor, MethodBodies::parseClass).orElse(null);
      if (model == null) {
        if (declaresMethod(ancestor, name)) {
          return null;
        }
      } else {
        for (MethodModel method : model.methods()) {
          if (method.methodName().equalsString(name) && method.methodTypeSymbol().equals(type)) {
            return method
                .findAttribute(Attributes.code())
                .map(code -> new Body(ancestor, type, code, method.flags().has(AccessFlag.PRIVATE)))
                .orElse(null);
          }
        }
      }
      supertypes.addAll(List.of(ancestor.getInterfaces()));
    }
    return null;
  }

  /** Whether {@code call} only returns a field of its receiver, and is not {@code hashCode}. */
  boolean isAccessor(Class<?> owner, Call call) {
    return !call.name().equals("hashCode")
        && findBody(owner, call.name(), call.type()) instanceof Body body
        && body.listInstructions().stream().map(Instruction::opcode).toList()
            instanceof List<Opcode> opcodes
        && opcodes.size() == 3
        && opcodes.subList(0, 2).equals(List.of(Opcode.ALOAD_0, Opcode.GETFIELD));
  }

  /**
   * Returns the lambdas in the initializer of a static field, such as the key extractors of a
   * comparator. Returns none if the initializer also uses application code in another way.
   */
  SymbolicValue findStaticLambdas(Class<?> owner, String fieldName) {
    Body initializer = findBody(owner, ConstantDescs.CLASS_INIT_NAME, ConstantDescs.MTD_void);
    if (initializer == null) {
      return SymbolicValue.UNKNOWN;
    }
    SymbolicValue lambdas = SymbolicValue.UNKNOWN;
    boolean isComplete = true;
    for (Instruction instruction : initializer.listInstructions()) {
      switch (instruction) {
        case FieldInstruction store when store.opcode() == Opcode.PUTSTATIC -> {
          if (store.name().equalsString(fieldName)) {
            return isComplete ? lambdas : SymbolicValue.UNKNOWN;
          }
          lambdas = SymbolicValue.UNKNOWN;
          isComplete = true;
        }
        case FieldInstruction load ->
            isComplete &= load.owner().asInternalName().startsWith("java/");
        case InvokeInstruction call ->
            isComplete &=
                call.owner().asInternalName().startsWith("java/")
                    && !call.name().equalsString("naturalOrder");
        case InvokeDynamicInstruction call
            when findLambda(call) instanceof DirectMethodHandleDesc lambda ->
            lambdas = lambdas.merge(SymbolicValue.ofLambda(lambda));
        default -> {}
      }
    }
    return SymbolicValue.UNKNOWN;
  }

  /** Whether the canonical constructor of a record can store other values than it receives. */
  boolean normalizesComponents(Class<?> record) {
    List<ClassDesc> parameters =
        Stream.of(record.getRecordComponents())
            .map(component -> ClassDesc.ofDescriptor(component.getType().descriptorString()))
            .toList();
    Body constructor =
        findBody(
            record, ConstantDescs.INIT_NAME, MethodTypeDesc.of(ConstantDescs.CD_void, parameters));
    boolean followsLoad = false;
    for (var instruction :
        constructor == null ? List.<Instruction>of() : constructor.listInstructions()) {
      if (instruction instanceof StoreInstruction
          || (instruction.opcode() == Opcode.PUTFIELD && !followsLoad)) {
        return true;
      }
      followsLoad = instruction instanceof LoadInstruction;
    }
    return false;
  }

  private static boolean declaresMethod(Class<?> type, String name) {
    return Stream.of(type.getDeclaredMethods()).anyMatch(method -> method.getName().equals(name));
  }

  private static Optional<ClassModel> parseClass(Class<?> type) {
    try (InputStream in =
        type.getResourceAsStream('/' + type.getName().replace('.', '/') + ".class")) {
      return in == null ? Optional.empty() : Optional.of(ClassFile.of().parse(in.readAllBytes()));
    } catch (IOException | IllegalArgumentException _) {
      return Optional.empty();
    }
  }
}
