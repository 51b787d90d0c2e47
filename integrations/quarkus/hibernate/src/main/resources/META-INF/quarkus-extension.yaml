name: Picket Cache for Hibernate ORM
metadata:
  keywords: [cache, hibernate, redis, scylla]
  categories: [data]
  config: [picket.]
