package dev.picket.example.spring;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;

@SpringBootApplication
@EnableCaching
class PricesApplication {
  static void main(String[] args) {
    SpringApplication.run(PricesApplication.class, args);
  }
}
