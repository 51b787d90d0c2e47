package dev.picket.internal.management;

import dev.picket.PicketManager;
import dev.picket.PicketManagerMXBean;
import dev.picket.PicketStatisticsMXBean;
import dev.picket.Status;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.cache.CacheException;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.management.CacheMXBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** Registers and unregisters one MBean in the platform MBean server. */
public final class MBeanRegistration {
  private static final System.Logger LOG = System.getLogger(MBeanRegistration.class.getName());
  private static final Pattern RESERVED_CHARS = Pattern.compile("[,:=\n\"*?]");

  private final String name;
  private final StandardMBean bean;
  private boolean registered;

  private <T> MBeanRegistration(String name, Class<T> type, T bean) {
    this.name = name;
    this.bean = new StandardMBean(bean, type, /* isMXBean= */ true);
  }

  public static MBeanRegistration ofConfiguration(
      URI manager, String cache, Supplier<CompleteConfiguration<?, ?>> configuration) {
    String name = toCacheBeanName("CacheConfiguration", manager, cache);
    return new MBeanRegistration(name, CacheMXBean.class, new ConfigurationBean(configuration));
  }

  public static MBeanRegistration ofStatistics(
      URI manager, String cache, PicketStatisticsMXBean bean) {
    String name = toCacheBeanName("CacheStatistics", manager, cache);
    return new MBeanRegistration(name, PicketStatisticsMXBean.class, bean);
  }

  public static MBeanRegistration ofInstance(Status.Shared status, PicketManager manager) {
    String name =
        "dev.picket:type=Instance,namespace=%s,id=%s"
            .formatted(quoteIfNeeded(status.namespace()), status.instance());
    return new MBeanRegistration(name, PicketManagerMXBean.class, new InstanceBean(manager));
  }

  /** JCache tools expect the reserved characters of the manager's URI to be replaced by dots. */
  private static String toCacheBeanName(String type, URI manager, String cache) {
    String uri = RESERVED_CHARS.matcher(manager.toString()).replaceAll(".");
    return "javax.cache:type=%s,CacheManager=%s,Cache=%s"
        .formatted(type, uri, quoteIfNeeded(cache));
  }

  /** Quotes {@code text} if necessary, so that different texts give different object names. */
  private static String quoteIfNeeded(String text) {
    return text.isEmpty() || RESERVED_CHARS.matcher(text).find() ? ObjectName.quote(text) : text;
  }

  public void setRegistered(boolean requested) {
    if (requested == registered) {
      return;
    }
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    try {
      if (requested) {
        server.registerMBean(bean, new ObjectName(name));
      } else {
        server.unregisterMBean(new ObjectName(name));
      }
      registered = requested;
    } catch (InstanceAlreadyExistsException _) {
      LOG.log(Level.WARNING, "Another manager with this URI has registered the MBean " + name);
    } catch (InstanceNotFoundException _) {
      registered = false;
    } catch (JMException e) {
      throw new CacheException("Could not register the MBean " + name, e);
    }
  }
}
