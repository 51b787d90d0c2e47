package dev.picket.example.jpa;

import java.util.List;
import java.util.NoSuchElementException;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class CatalogController {
  private final ProductRepository products;
  private final PriceService prices;

  CatalogController(ProductRepository products, PriceService prices) {
    this.products = products;
    this.prices = prices;
  }

  @GetMapping("/products/{id}")
  Product getProduct(@PathVariable long id) {
    return products.findById(id).orElseThrow();
  }

  @GetMapping("/products")
  List<Product> listProducts(@RequestParam(defaultValue = "0") long minPrice) {
    return products.findByPriceGreaterThanEqualOrderById(minPrice);
  }

  @GetMapping("/prices/{id}")
  long getPrice(@PathVariable long id) {
    return prices.getPrice(id);
  }

  @PutMapping("/prices/{id}")
  void setPrice(@PathVariable long id, @RequestBody String price) {
    prices.setPrice(id, Long.parseLong(price.strip()));
  }

  @GetMapping("/computations")
  long getComputationCount() {
    return prices.getComputationCount();
  }

  @ExceptionHandler(NoSuchElementException.class)
  @ResponseStatus(value = HttpStatus.NOT_FOUND, reason = "No product has this id")
  void handleUnknownId() {}

  @ExceptionHandler(NumberFormatException.class)
  @ResponseStatus(value = HttpStatus.BAD_REQUEST, reason = "id and price must be integers")
  void handleInvalidNumber() {}
}
