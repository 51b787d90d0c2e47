package dev.picket.example.payara;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

@ApplicationPath("/")
public class PricesApplication extends Application {}
