"""The whole product's speed, as a user meets it: commands, pages, the API and the client."""
