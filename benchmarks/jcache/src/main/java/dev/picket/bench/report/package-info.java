/** Renders results as Markdown tables, an SVG chart and target verdicts. */
@NullMarked
package dev.picket.bench.report;

import org.jspecify.annotations.NullMarked;
