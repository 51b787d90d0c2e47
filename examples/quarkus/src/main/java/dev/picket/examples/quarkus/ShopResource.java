package dev.picket.examples.quarkus;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.io.IOException;

/** The HTTP endpoints for {@link Prices}, in plain text. */
@Path("/")
public class ShopResource {
  private final Prices prices;

  ShopResource(Prices prices) {
    this.prices = prices;
  }

  @GET
  @Path("prices/{id}")
  public long getPrice(@PathParam("id") int id) throws IOException {
    if (prices.find(id) instanceof Prices.Price price) {
      return price.cents();
    }
    throw new NotFoundException();
  }

  @PUT
  @Path("prices/{id}")
  public void setPrice(@PathParam("id") int id, long cents) throws IOException {
    prices.update(id, cents);
  }

  @GET
  @Path("computations")
  public long getComputationCount() {
    return prices.getComputationCount();
  }
}
