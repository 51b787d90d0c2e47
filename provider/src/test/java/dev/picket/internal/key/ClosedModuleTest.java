package dev.picket.internal.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.codec.CodecFixtures;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClosedModuleTest {
  @Test
  void rejectionNamesThePackageToOpen(@TempDir Path directory) throws Exception {
    Path info =
        Files.writeString(
            directory.resolve("module-info.java"), "module shop { exports com.acme; }");
    Path id =
        Files.writeString(
            directory.resolve("Id.java"), "package com.acme; public record Id(int number) {}");
    String[] arguments = {"-d", directory.toString(), info.toString(), id.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    ModuleLayer boot = ModuleLayer.boot();
    var modules =
        boot.configuration().resolve(ModuleFinder.of(directory), ModuleFinder.of(), Set.of("shop"));
    ClassLoader loader = boot.defineModulesWithOneLoader(modules, null).findLoader("shop");
    Object key = loader.loadClass("com.acme.Id").getConstructor(int.class).newInstance(17);

    assertThatThrownBy(() -> CodecFixtures.createCodecs().getKeyCodec().computeDigest(key))
        .hasMessageContaining("unless module shop opens com.acme to it");
  }
}
