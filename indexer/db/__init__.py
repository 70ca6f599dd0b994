"""Tables, connections, COPY and the embedded server."""
