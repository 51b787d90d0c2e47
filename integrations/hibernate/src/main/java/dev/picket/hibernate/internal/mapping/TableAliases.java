package dev.picket.hibernate.internal.mapping;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toUnmodifiableSet;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.hibernate.metamodel.MappingMetamodel;
import org.hibernate.persister.entity.EntityPersister;

/**
 * Detects where Hibernate treats one table as several: its name is spelled differently in two
 * mappings or queries, or two entity hierarchies map it.
 */
public final class TableAliases {
  private static final Pattern QUOTES = Pattern.compile("[\"`\\[\\]]");

  /** For each mapped table, the mapped names that differ only in case or quotes, and itself. */
  private final Map<String, Set<String>> spellings = new HashMap<>();

  private final Map<String, Set<String>> byUnqualifiedName;

  /** For each entity, the roots of the other hierarchies that map one of its tables. */
  private final Map<String, Set<EntityPersister>> otherHierarchies = new HashMap<>();

  public TableAliases(MappingMetamodel model) {
    Map<String, Set<EntityPersister>> roots = new HashMap<>();
    Set<String> tables = new HashSet<>();
    model.forEachEntityDescriptor(entity -> {
      tables.addAll(List.of(entity.getSynchronizedQuerySpaces()));
      for (String table : getTables(entity)) {
        roots
            .computeIfAbsent(foldName(table), _ -> new HashSet<>())
            .add(model.getEntityDescriptor(entity.getRootEntityName()));
      }
    });
    model.forEachCollectionDescriptor(role -> tables.addAll(List.of(role.getCollectionSpaces())));
    for (Set<String> names :
        tables.stream().collect(groupingBy(TableAliases::foldName, toUnmodifiableSet())).values()) {
      names.forEach(name -> spellings.put(name, names));
    }
    byUnqualifiedName =
        tables.stream().collect(groupingBy(TableAliases::foldUnqualifiedName, toUnmodifiableSet()));
    model.forEachEntityDescriptor(entity ->
        otherHierarchies.put(
            entity.getEntityName(),
            getTables(entity).stream()
                .flatMap(table -> roots.getOrDefault(foldName(table), Set.of()).stream())
                .filter(root -> !root.getEntityName().equals(entity.getRootEntityName()))
                .collect(toUnmodifiableSet())));
  }

  /** Excludes the tables of {@code @Synchronize}, which an entity reads but does not write. */
  private static Set<String> getTables(EntityPersister entity) {
    Set<String> tables = new HashSet<>();
    entity.forEachMutableTable(table -> tables.add(table.getTableName()));
    return tables;
  }

  private static String foldName(String table) {
    return QUOTES.matcher(table).replaceAll("").toLowerCase(Locale.ROOT);
  }

  private static String foldUnqualifiedName(String table) {
    return foldName(table.substring(table.lastIndexOf('.') + 1));
  }

  /**
   * Returns {@code tables} and their aliases. The results for two spellings of a table intersect.
   */
  public Set<String> expand(Collection<String> tables) {
    Set<String> names = new HashSet<>(tables);
    for (String table : tables) {
      if (spellings.get(table) instanceof Set<String> mapped) {
        names.addAll(mapped);
      } else {
        String folded = foldUnqualifiedName(table);
        names.addAll(byUnqualifiedName.getOrDefault(folded, Set.of(folded)));
      }
    }
    return names;
  }

  /**
   * Returns the mapped names of the tables that appear in {@code tables} only with an unmapped
   * spelling.
   */
  public Set<String> findMappedNames(Collection<String> tables) {
    Set<String> names =
        expand(tables.stream().filter(table -> !spellings.containsKey(table)).toList());
    names.retainAll(spellings.keySet());
    tables.forEach(names::remove);
    return names;
  }

  public Set<EntityPersister> getOtherHierarchies(String entityName) {
    return otherHierarchies.getOrDefault(entityName, Set.of());
  }
}
