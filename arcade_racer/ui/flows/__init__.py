"""One flow for each way to play. A flow creates its screens, and decides where "back" and "next" lead."""
