package dev.picket.bench.result;

import java.util.List;
import org.openjdk.jmh.util.ListStatistics;
import org.openjdk.jmh.util.Statistics;

/**
 * One measured number.
 *
 * @param error half the 95% confidence interval, or NaN if there is only one sample
 */
public record Measurement(double value, double error) {
  public static Measurement ofSingleSample(double value) {
    return new Measurement(value, Double.NaN);
  }

  public static Measurement of(Statistics samples) {
    return new Measurement(samples.getMean(), samples.getMeanErrorAt(0.95));
  }

  /**
   * Returns the mean. Its error is computed from the variance of the values in {@code samples};
   * their own errors are ignored.
   */
  public static Measurement mean(List<Measurement> samples) {
    return of(new ListStatistics(samples.stream().mapToDouble(Measurement::value).toArray()));
  }

  public double relativeError() {
    return error / value;
  }

  public Measurement plus(Measurement other) {
    return new Measurement(value + other.value, Math.hypot(error, other.error));
  }

  public Measurement dividedBy(Measurement other) {
    double ratio = value / other.value;
    return new Measurement(ratio, ratio * Math.hypot(relativeError(), other.relativeError()));
  }
}
