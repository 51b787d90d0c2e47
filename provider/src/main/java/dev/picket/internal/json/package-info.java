/** The JSON value codec: a field-by-field mapping on Jackson's streaming API. */
@NullMarked
package dev.picket.internal.json;

import org.jspecify.annotations.NullMarked;
