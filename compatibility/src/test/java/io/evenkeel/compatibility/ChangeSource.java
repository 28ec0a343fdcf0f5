package io.evenkeel.compatibility;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** A connector that inserts, updates and deletes one row for each tenant, as a database's would. */
public final class ChangeSource extends SourceConnector {
  static final List<String> TENANTS = List.of("acme", "globex", "initech", "umbrella", "wonka");

  private Map<String, String> config = Map.of();

  @Override
  public void start(Map<String, String> config) {
    this.config = config;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return Changes.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(config);
  }

  @Override
  public void stop() {}

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public String version() {
    return "1";
  }

  /** Emits every change in its first poll. */
  public static final class Changes extends SourceTask {
    private static final Schema KEY =
        SchemaBuilder.struct()
            .field("tenant", Schema.STRING_SCHEMA)
            .field("id", Schema.INT64_SCHEMA)
            .build();

    private final List<SourceRecord> pending = new ArrayList<>();

    @Override
    public void start(Map<String, String> config) {
      for (String value : new String[] {"inserted", "updated", null}) {
        for (String tenant : TENANTS) {
          Struct key = new Struct(KEY).put("tenant", tenant).put("id", 7L);
          Schema schema = value == null ? null : Schema.STRING_SCHEMA;
          pending.add(new SourceRecord(null, null, config.get("topic"), KEY, key, schema, value));
        }
      }
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
      if (pending.isEmpty()) {
        Thread.sleep(100);
      }
      List<SourceRecord> changes = List.copyOf(pending);
      pending.clear();
      return changes;
    }

    @Override
    public void stop() {}

    @Override
    public String version() {
      return "1";
    }
  }
}
