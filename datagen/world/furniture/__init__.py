"""Static bodies. Each `@furniture` function in these modules defines a catalog entry."""
