enum Shape:
  case Circle(radius: Int)
  case Box(width: Int, height: Int)

extension (shape: Shape)
  def area: Int = shape match
    case Shape.Circle(radius) => 3 * radius * radius
    case Shape.Box(width, height) => width * height

@main def areas(): Unit =
  val shapes = for i <- 1 to 1000 yield if i % 3 == 0 then Shape.Circle(i % 10) else Shape.Box(i % 7, i % 5)
  println(shapes.groupMapReduce(_.productPrefix)(_.area)(_ + _).toList.sorted)
