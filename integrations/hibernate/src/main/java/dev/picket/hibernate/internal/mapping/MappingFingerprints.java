package dev.picket.hibernate.internal.mapping;

import static java.util.Objects.requireNonNull;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.hibernate.Version;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.mapping.BasicValue;
import org.hibernate.mapping.Component;
import org.hibernate.mapping.IndexedCollection;
import org.hibernate.mapping.OneToMany;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.ToOne;
import org.hibernate.mapping.Value;
import org.hibernate.type.CustomType;
import org.hibernate.type.descriptor.converter.spi.JpaAttributeConverter;
import org.jspecify.annotations.Nullable;

/** A fingerprint of each role's mapping, which is equal in every JVM of one release. */
public final class MappingFingerprints {
  /**
   * The two hashes that a stored entry may have to be a hit.
   *
   * @param scoped stored with new entries: the hash of the mapping and the factory's scope
   * @param unscoped stored by a factory with no scope. Such factories separate databases by region
   *     prefix alone, so their entries are valid in every scope.
   */
  public record Fingerprint(UUID scoped, UUID unscoped) {
    public boolean matches(UUID stored) {
      return stored.equals(scoped) || stored.equals(unscoped);
    }
  }

  private final Map<String, UUID> hashesByRole = new TreeMap<>();
  private final String scope;
  private final Fingerprint modelFingerprint;

  public MappingFingerprints(Metadata metadata, SessionFactoryOptions options, String scope) {
    this.scope = scope;
    List<?> format =
        List.of(
            Version.getVersionString(),
            options.isStructuredCacheEntriesEnabled(),
            options.isDirectReferenceCacheEntriesEnabled(),
            options.getQueryCacheLayout());
    for (PersistentClass entity : metadata.getEntityBindings()) {
      var hierarchy =
          entity.getRootClass().getSubclassClosure().stream()
              .map(MappingFingerprints::describeEntity)
              .sorted();
      hashesByRole.put(
          entity.getEntityName(), computeHash(joinParts(format, hierarchy.distinct().toList())));
    }
    for (var collection : metadata.getCollectionBindings()) {
      hashesByRole.put(
          collection.getRole(), computeHash(joinParts(format, describeCollection(collection))));
    }
    modelFingerprint = addScope(computeHash(joinParts(format, hashesByRole)));
  }

  private Fingerprint addScope(UUID mapping) {
    return new Fingerprint(
        scope.isEmpty() ? mapping : computeHash(joinParts(mapping, scope)), mapping);
  }

  public Fingerprint getRoleFingerprint(String role) {
    return addScope(requireNonNull(hashesByRole.get(role), role));
  }

  /**
   * Returns the fingerprint of all roles, for query results, whose layout can depend on any role.
   */
  public Fingerprint getModelFingerprint() {
    return modelFingerprint;
  }

  private static String describeEntity(PersistentClass entity) {
    return joinParts(
        entity.getEntityName(),
        entity.getTable().getQualifiedTableName(),
        entity.getWhere(),
        entity.getDiscriminatorValue(),
        entity.isCached(),
        entity.getQueryCacheLayout(),
        entity.getRootClass().isLazyPropertiesCacheable(),
        describeValue(entity.getIdentifier()),
        describeProperties(entity.getPropertyClosure()));
  }

  private static String describeCollection(org.hibernate.mapping.Collection collection) {
    return joinParts(
        collection.getClass().getName(),
        collection.getCollectionTable().getQualifiedTableName(),
        collection.getWhere(),
        collection.getOrderBy(),
        collection.getManyToManyWhere(),
        collection.getManyToManyOrdering(),
        collection.getComparatorClassName(),
        collection.getCacheConcurrencyStrategy() != null,
        collection.getQueryCacheLayout(),
        describeValue(collection.getKey()),
        describeValue(collection.getElement()),
        collection instanceof IndexedCollection indexed ? describeValue(indexed.getIndex()) : null);
  }

  private static List<String> describeProperties(List<org.hibernate.mapping.Property> properties) {
    return properties.stream()
        .map(property ->
            joinParts(property.getName(), property.isLazy(), describeValue(property.getValue())))
        .toList();
  }

  private static String describeValue(Value value) {
    return switch (value) {
      case org.hibernate.mapping.Collection collection -> collection.getRole();
      case OneToMany many -> many.getReferencedEntityName();
      case Component parts ->
          joinParts(parts.getComponentClassName(), describeProperties(parts.getProperties()));
      case ToOne one -> joinParts(one.getReferencedEntityName(), describeColumns(one));
      case BasicValue basic -> joinParts(describeType(basic.resolve()), describeColumns(basic));
      default -> joinParts(value.getClass().getName(), describeColumns(value));
    };
  }

  private static String describeType(BasicValue.Resolution<?> type) {
    Class<?> domain = type.getDomainJavaType().getJavaTypeClass();
    return joinParts(
        type.getDomainJavaType().getTypeName(),
        type.getJdbcType().getDefaultSqlTypeCode(),
        type.getValueConverter() instanceof JpaAttributeConverter<?, ?> converter
            ? converter.getConverterJavaType().getTypeName()
            : null,
        type.getLegacyResolvedBasicType() instanceof CustomType<?> custom
            ? custom.getUserType().getClass().getName()
            : null,
        domain != null && domain.isEnum() ? List.of(domain.getEnumConstants()) : null);
  }

  private static String describeColumns(Value value) {
    return joinParts(
        value.getTable().getQualifiedTableName(),
        value.getSelectables().stream()
            .map(column -> joinParts(column.getText(), column.getCustomReadExpression()))
            .toList());
  }

  private static String joinParts(@Nullable Object... parts) {
    return Arrays.toString(parts);
  }

  private static UUID computeHash(String description) {
    return UUID.nameUUIDFromBytes(description.getBytes(StandardCharsets.UTF_8));
  }
}
