class Defector implements Parent { public int run() { return 2; } }
