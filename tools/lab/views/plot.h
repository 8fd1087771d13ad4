// The curves of a sweep, laid out once for the terminal and the page.
#pragma once

#include "tools/lab/views/tables.h"

namespace demi::lab {

// The unit in which a comparison's times are shown, and how many of its samples' units that is.
struct Unit {
  const char* name;
  double size;
  const char* of_what = "an operation";
};
Unit unit_of(const Comparison& comparison);

// Every coordinate runs from 0 to 1, rightwards and upwards.
struct Plot {
  static constexpr size_t kMostCurves = 6;

  struct Tick {
    double at;
    std::string text;
  };
  struct Point {
    double x, y, low, high;
    const Variant* cell;
  };
  struct Curve {
    std::string name;
    std::vector<Point> points;
    // Its one cell has no place on the axis, as a java has none on a flag of demi's.
    bool is_level = false;
  };

  std::string title;
  std::vector<Tick> across, up;
  std::vector<Curve> curves;
};

// Along the axis that has the most numbers among its values, with a curve for each combination of the others. None if
// no axis has two.
std::vector<Plot> plots_of(const Comparison& comparison);

Table drawn_in_text(const Plot& plot);

}  // namespace demi::lab
