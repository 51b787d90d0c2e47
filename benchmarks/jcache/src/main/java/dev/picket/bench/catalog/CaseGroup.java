package dev.picket.bench.catalog;

/** The cases of one table. */
public enum CaseGroup {
  LOCAL(Section.LOCAL, IterationPlan.MEMORY),
  LOCAL_MORE(Section.LOCAL, IterationPlan.SHORT),
  MEMORY(Section.MEMORY, IterationPlan.SHORT),
  SHARED(Section.SHARED, IterationPlan.NETWORK),
  SHARED_MORE(Section.SHARED, IterationPlan.SHORT),
  STALE(Section.SHARED, IterationPlan.NETWORK),
  REDIS_SERVICE(Section.REDIS, IterationPlan.REDIS),
  REDIS(Section.REDIS, IterationPlan.REDIS),
  REDIS_STALE(Section.REDIS, IterationPlan.REDIS),
  FEATURES(Section.FEATURES, IterationPlan.FEATURES),
  START(Section.GROWTH, IterationPlan.SHORT),
  ENTRIES(Section.GROWTH, IterationPlan.MEMORY),
  INSTANCES(Section.GROWTH, IterationPlan.NETWORK),
  SERVICE(Section.SERVICE, IterationPlan.NETWORK);

  public final Section section;
  final IterationPlan iterationPlan;

  CaseGroup(Section section, IterationPlan iterationPlan) {
    this.section = section;
    this.iterationPlan = iterationPlan;
  }
}
