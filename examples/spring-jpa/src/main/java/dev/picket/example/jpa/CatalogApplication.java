package dev.picket.example.jpa;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;

@SpringBootApplication
@EnableCaching
class CatalogApplication {
  static void main(String[] args) {
    SpringApplication.run(CatalogApplication.class, args);
  }
}
