"""Objects that the robot can carry. Each `@graspable` function in these modules defines a catalog entry."""
