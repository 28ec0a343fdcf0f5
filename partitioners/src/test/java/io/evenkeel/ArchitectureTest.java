package io.evenkeel;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("local-kafka"))
          .importPackages("io.evenkeel");

  @Test
  void packagesDependTowardTheCore() {
    List<String> inward =
        List.of("key", "hash", "plan", "sample", "topic", "avro", "producer", "streams");
    for (int i = 0; i < inward.size() - 1; i++) {
      noClasses()
          .that()
          .resideInAPackage("io.evenkeel." + inward.get(i) + "..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(
              inward.stream()
                  .skip(i + 1)
                  .map(p -> "io.evenkeel." + p + "..")
                  .toArray(String[]::new))
          .allowEmptyShould(true)
          .check(LIBRARY);
    }
    slices().matching("io.evenkeel.(*)..").should().beFreeOfCycles().check(LIBRARY);
  }

  @Test
  void aProducerNeedsNeitherStreamsNorAvro() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.evenkeel.streams..", "io.evenkeel.avro..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka.streams..", "org.apache.avro..", "io.evenkeel.avro..")
        .check(LIBRARY);
  }

  @Test
  void usesNoInternalsOfKafkaAndNothingOfSpark() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka..internals..", "org.apache.spark..", "scala..")
        .check(LIBRARY);
  }

  @Test
  void neverDeserializesJavaObjects() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveFullyQualifiedName("java.io.ObjectInputStream")
        .check(LIBRARY);
  }
}
