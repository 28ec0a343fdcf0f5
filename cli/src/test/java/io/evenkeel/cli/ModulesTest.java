package io.evenkeel.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ModulesTest {
  @Test
  void examplesUseThePublicApiAloneAndPrintNothing() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                "..internals..", "io.evenkeel.cli..", "io.evenkeel.local..", "java.io.."))
        .check(new ClassFileImporter().importPackages("io.evenkeel.examples"));
  }
}
