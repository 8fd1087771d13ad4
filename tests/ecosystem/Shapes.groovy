record Circle(int radius) {}
record Box(int width, int height) {}

def area(Circle circle) { 3 * circle.radius()**2 }
def area(Box box) { box.width() * box.height() }

def shapes = (1..20_000).collect { it % 3 ? new Box(it % 7, it % 5) : new Circle(it % 10) }
println shapes.groupBy { it.class.name }.collectEntries { name, all -> [name, all.sum { area(it) }] }.sort()
