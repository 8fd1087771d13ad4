sealed interface Shape
data class Circle(val radius: Int) : Shape
data class Box(val width: Int, val height: Int) : Shape

fun Shape.area() = when (this) {
    is Circle -> 3 * radius * radius
    is Box -> width * height
}

fun main() {
    val shapes = sequence { for (i in 1..1000) yield(if (i % 3 == 0) Circle(i % 10) else Box(i % 7, i % 5)) }
    println(shapes.groupBy { it.javaClass.name }.mapValues { (_, all) -> all.sumOf { it.area() } }.toSortedMap())
}
