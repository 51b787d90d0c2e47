package dev.picket.faults;

import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_byte;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.faults.BytecodePatch.Edit;
import dev.picket.testkit.support.UncheckedIo;
import java.io.InputStream;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.regex.Pattern;

/** Replaces text in one Lua file of the provider as that file is loaded. */
public final class ScriptPatch {
  private ScriptPatch() {}

  /**
   * Returns a patch of the method that loads the Lua files.
   *
   * @throws IllegalStateException unless {@code target} occurs exactly once in {@code file}
   */
  static BytecodePatch create(String file, String target, String replacement) {
    long count = Pattern.compile(target, Pattern.LITERAL).matcher(readFile(file)).results().count();
    if (count != 1) {
      throw new IllegalStateException(
          "%s.lua has %d occurrences of '%s'; update its Mutation".formatted(file, count, target));
    }
    ClassDesc bytes = CD_byte.arrayType();
    var type = MethodTypeDesc.of(bytes, bytes, CD_String, CD_String, CD_String, CD_String);
    return BytecodePatch.of(
        "cluster.Script",
        "readResource",
        Edit.appendToCall(
            "readAllBytes",
            code ->
                code.aload(0)
                    .ldc(file)
                    .ldc(target)
                    .ldc(replacement)
                    .invokestatic(ClassDesc.of(ScriptPatch.class.getName()), "replaceText", type)));
  }

  /** Called by patched code with the {@code source} of each {@code loadedFile}. */
  public static byte[] replaceText(
      byte[] source, String loadedFile, String file, String target, String replacement) {
    return loadedFile.equals(file)
        ? new String(source, UTF_8).replace(target, replacement).getBytes(UTF_8)
        : source;
  }

  private static String readFile(String file) {
    String path = "/dev/picket/internal/cluster/" + file + ".lua";
    return UncheckedIo.get(() -> {
      try (InputStream in = ScriptPatch.class.getResourceAsStream(path)) {
        return in == null ? "" : new String(in.readAllBytes(), UTF_8);
      }
    });
  }
}
