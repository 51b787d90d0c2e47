<?xml version="1.0" encoding="UTF-8"?>
<!-- PicketExtension adds this jar's beans. -->
<beans xmlns="https://jakarta.ee/xml/ns/jakartaee" version="4.1" bean-discovery-mode="none"/>
