"""The service: a Django site on the gradebook, and the threads that keep its workers busy."""
