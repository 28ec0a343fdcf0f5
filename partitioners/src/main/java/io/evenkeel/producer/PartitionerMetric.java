package io.evenkeel.producer;

/** Every metric that a partitioner reports. */
enum PartitionerMetric {
  PLAN_NAME("plan-name", "The plan's name in the plan topic, or its file."),
  PLAN_VERSION("plan-version", "The version in force; 0 for a file, and -1 while there is none."),
  PLAN_AGE(
      "plan-age-ms",
      "The time since the plan was published or its file was written; -1 while there is none."),
  PLAN_CURRENT(
      "plan-current",
      "1 if the version in force is known to be the active one. 0 during an outage, and if the"
          + " active version is gone or was rejected."),
  PLAN_TOPIC_REACHABLE(
      "plan-topic-reachable", "1 if the plan topic exists and could be read at the last try."),
  REJECTED_PLANS(
      "rejected-plans-total",
      "The plans that this producer has rejected, over all its topics: corrupt, too large, in a"
          + " newer format, with more partitions than their topic, or only for a `PlannedProducer`."),
  PLAN_UNSAFE(
      "plan-unsafe",
      "1 if compaction has been turned on under a placement that splits keys. It is looked for every `metadata.max.age.ms`, and needs the ACL DescribeConfigs."),
  PLAN_IGNORED(
      "plan-ignored",
      "1, on a topic that is not governed but has an active plan. It is that topic's only metric."),
  BYPASSED(
      "bypassed-record-total",
      "The records that named their own partition, and so bypassed the plan. It comes from the producer's own MBeans, and is NaN without them."),
  SKEW(
      "skew",
      "This producer's records to the fullest partition over the mean, among the plan's"
          + " partitions, in about the last minute and since the plan last changed; NaN with no"
          + " records."),
  RECORDS("record-total", "The records that this producer has placed on the partition.");

  final String metricName;
  final String description;

  PartitionerMetric(String metricName, String description) {
    this.metricName = metricName;
    this.description = description;
  }
}
