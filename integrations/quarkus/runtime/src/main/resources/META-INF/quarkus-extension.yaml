name: Picket Cache
metadata:
  keywords: [cache, jcache, redis, scylla]
  categories: [data]
  config: [picket.]
