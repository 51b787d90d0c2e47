package dev.picket.internal.serial;

import dev.picket.internal.util.Reflection;
import java.io.ObjectInputFilter;
import java.io.ObjectInputFilter.FilterInfo;
import java.io.ObjectInputFilter.Status;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rejects known deserialization gadgets, and applies the {@code picket.serial-filter} pattern. */
public final class ClassFilter {
  /**
   * The types that published deserialization attacks use to run code or to reach a server. Each
   * entry also matches its subtypes and nested classes.
   */
  private static final Set<String> GADGETS =
      Set.of(
          "bsh.Interpreter",
          "bsh.NameSpace",
          "bsh.This",
          "bsh.XThis",
          "clojure.core",
          "clojure.inspector.proxy",
          "clojure.main",
          "com.alibaba.druid.pool.DruidAbstractDataSource",
          "com.caucho.naming.QName",
          "com.fasterxml.jackson.databind.node.POJONode",
          "com.mchange.v2.c3p0.impl.JndiRefDataSourceBase",
          "com.mchange.v2.c3p0.impl.PoolBackedDataSourceBase",
          "com.mchange.v2.c3p0.impl.WrapperConnectionPoolDataSourceBase",
          "com.mchange.v2.naming.ReferenceIndirector",
          "com.rometools.rome.feed.impl.EqualsBean",
          "com.rometools.rome.feed.impl.ObjectBean",
          "com.rometools.rome.feed.impl.ToStringBean",
          "com.sun.jndi.ldap.LdapAttribute",
          "com.sun.jndi.rmi.registry.BindingEnumeration",
          "com.sun.jndi.toolkit.dir.LazySearchEnumerationImpl",
          "com.sun.org.apache.bcel.internal.util.ClassLoader",
          "com.sun.org.apache.xpath.internal.objects.XObject",
          "com.sun.rowset.JdbcRowSetImpl",
          "com.sun.syndication.feed.impl.EqualsBean",
          "com.sun.syndication.feed.impl.ObjectBean",
          "com.sun.syndication.feed.impl.ToStringBean",
          "com.vaadin.data.util.MethodProperty",
          "com.vaadin.data.util.NestedMethodProperty",
          "com.vaadin.data.util.PropertysetItem",
          "java.beans.EventHandler",
          "java.lang.reflect.Proxy",
          "java.rmi.MarshalledObject",
          "java.rmi.server.RemoteObject",
          "java.rmi.server.RemoteRef",
          "java.security.SignedObject",
          "javassist.util.proxy.SerializedProxy",
          "javax.management.BadAttributeValueExpException",
          "javax.management.remote.JMXConnector",
          "javax.management.remote.rmi.RMIConnection",
          "javax.management.remote.rmi.RMIServer",
          "javax.naming.CannotProceedException",
          "javax.naming.Context",
          "javax.naming.Reference",
          "javax.script.ScriptEngine",
          "javax.sql.CommonDataSource",
          "javax.swing.AbstractAction",
          "javax.swing.JComponent",
          "javax.swing.UIDefaults",
          "javax.swing.event.EventListenerList",
          "javax.swing.undo.UndoManager",
          "javax.xml.transform.Templates",
          "net.sf.json.JSONArray",
          "net.sf.json.JSONObject",
          "org.aopalliance.aop.Advice",
          "org.apache.bcel.util.ClassLoader",
          "org.apache.click.control.Column",
          "org.apache.commons.beanutils.BeanComparator",
          "org.apache.commons.collections.comparators.TransformingComparator",
          "org.apache.commons.collections.functors.ChainedTransformer",
          "org.apache.commons.collections.functors.CloneTransformer",
          "org.apache.commons.collections.functors.ForClosure",
          "org.apache.commons.collections.functors.InstantiateFactory",
          "org.apache.commons.collections.functors.InstantiateTransformer",
          "org.apache.commons.collections.functors.InvokerTransformer",
          "org.apache.commons.collections.functors.PrototypeFactory",
          "org.apache.commons.collections.functors.WhileClosure",
          "org.apache.commons.collections.keyvalue.TiedMapEntry",
          "org.apache.commons.collections.map.LazyMap",
          "org.apache.commons.collections4.comparators.TransformingComparator",
          "org.apache.commons.collections4.functors.ChainedTransformer",
          "org.apache.commons.collections4.functors.CloneTransformer",
          "org.apache.commons.collections4.functors.ForClosure",
          "org.apache.commons.collections4.functors.InstantiateFactory",
          "org.apache.commons.collections4.functors.InstantiateTransformer",
          "org.apache.commons.collections4.functors.InvokerTransformer",
          "org.apache.commons.collections4.functors.PrototypeFactory",
          "org.apache.commons.collections4.functors.WhileClosure",
          "org.apache.commons.collections4.keyvalue.TiedMapEntry",
          "org.apache.commons.collections4.map.LazyMap",
          "org.apache.commons.fileupload.disk.DiskFileItem",
          "org.apache.myfaces.el.unified.FacesELContext",
          "org.apache.myfaces.view.facelets.el.ValueExpressionMethodExpression",
          "org.apache.wicket.util.upload.DiskFileItem",
          "org.apache.xbean.naming.context.ContextUtil",
          "org.apache.xpath.objects.XObject",
          "org.aspectj.weaver.tools.cache.SimpleCache",
          "org.codehaus.groovy.runtime.ConvertedClosure",
          "org.codehaus.groovy.runtime.MethodClosure",
          "org.hibernate.engine.spi.TypedValue",
          "org.hibernate.property.access.spi.Getter",
          "org.jboss.interceptor.proxy.InterceptorMethodHandler",
          "org.jboss.weld.interceptor.proxy.InterceptorMethodHandler",
          "org.mozilla.javascript.MemberBox",
          "org.mozilla.javascript.Scriptable",
          "org.python.core.PyCode",
          "org.python.core.PyFunction",
          "org.python.core.PyMethod",
          "org.springframework.aop.Advisor",
          "org.springframework.aop.TargetSource",
          "org.springframework.aop.aspectj.autoproxy.AspectJAwareAdvisorAutoProxyCreator",
          "org.springframework.aop.framework.AdvisedSupport",
          "org.springframework.aop.framework.AopProxy",
          "org.springframework.beans.factory.BeanFactory",
          "org.springframework.beans.factory.FactoryBean",
          "org.springframework.beans.factory.ObjectFactory",
          "org.springframework.beans.factory.support.AutowireUtils",
          "org.springframework.core.SerializableTypeWrapper",
          "org.springframework.jndi.JndiAccessor",
          "org.springframework.transaction.jta.JtaTransactionManager",
          "sun.reflect.annotation.AnnotationInvocationHandler",
          "sun.rmi.transport.LiveRef");

  /** Like the serialization proxies, this class is exempt from the user's pattern. */
  private static final String NULL_RESULT_CLASS = "dev.picket.internal.jcache.Methods$Null";

  private final List<String> patternEntries;
  private final @Nullable ObjectInputFilter patternFilter;

  /** Creates a filter from {@code pattern}, which the settings have validated. */
  public ClassFilter(String pattern) {
    patternEntries = List.of(pattern.split(";", -1));
    patternFilter = ObjectInputFilter.Config.createFilter(pattern);
  }

  /** Whether neither the user's nor the JVM's pattern is set, so that only classes are checked. */
  boolean hasNoPattern() {
    return patternFilter == null
        && ObjectInputFilter.Config.getSerialFilter() == null
        && Reflection.isJdk(ObjectInputFilter.Config.getSerialFilterFactory().getClass());
  }

  /** Checks {@code type} before it is initialized. */
  void checkClass(Class<?> type) throws CodecException {
    Class<?> element = type;
    while (element.isArray()) {
      element = element.getComponentType();
    }
    String name = element.getName();
    // Only its full name allows a gadget, so a wildcard such as "org.**" never does.
    if (isGadget(element) && !patternEntries.contains(name)) {
      throw new CodecException(
          "the default filter rejects %s, a known deserialization gadget; to allow it, add its"
                  .formatted(name)
              + " full name to picket.serial-filter");
    }
    checkPattern(new ClassFilterInfo(type, -1, 1, 0, 0));
  }

  boolean isAllowlisted(Class<?> type) {
    return type.getName().equals(NULL_RESULT_CLASS)
        || (patternFilter != null
            && patternFilter.checkInput(new ClassFilterInfo(type, -1, 1, 0, 0)) == Status.ALLOWED);
  }

  private static boolean isGadget(@Nullable Class<?> type) {
    return type != null
        && (GADGETS.contains(type.getName().split("\\$", 2)[0])
            || isGadget(type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(ClassFilter::isGadget));
  }

  /** Checks {@code info} against the user's pattern, which may also set limits. */
  void checkPattern(FilterInfo info) throws CodecException {
    Class<?> type = info.serialClass();
    boolean isInternal =
        type != null
            && (StoredClassNames.BY_CLASS.containsKey(type)
                || type.getName().equals(NULL_RESULT_CLASS));
    if (patternFilter != null && !isInternal && patternFilter.checkInput(info) == Status.REJECTED) {
      throw new CodecException(
          "picket.serial-filter rejects %s; change that setting"
              .formatted(Objects.toString(type, "a back-reference")));
    }
  }

  private record ClassFilterInfo(
      Class<?> serialClass, long arrayLength, long depth, long references, long streamBytes)
      implements FilterInfo {}
}
