"""Works out TypeScript types as the compiler would, as far as a contract needs them."""
