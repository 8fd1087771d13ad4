// The charts, as SVG.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "tools/lab/views/page.h"
#include "tools/lab/views/plot.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

constexpr const char* kGridColour = "#e4e4e4";
constexpr const char* kInk = "#333";

struct Point {
  double x, y;
};

class Drawing {
 public:
  void line(const std::vector<Point>& points, const char* colour, double width = 1, bool is_dashed = false) {
    body_ += "<polyline points=\"";
    for (Point point : points) body_ += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
    body_ += fmt::format("\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\"{}/>\n", colour, width,
                         is_dashed ? " stroke-dasharray=\"5 3\"" : "");
  }
  void dot(Point at, double radius, const char* colour, const std::string& tip) {
    body_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\" fill=\"{}\"><title>{}</title></circle>\n", at.x,
                         at.y, radius, colour, escaped(tip));
  }
  // `at` is level with the middle of the letters.
  void text(Point at, const std::string& words, const char* anchor = "start") {
    body_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", at.x, at.y + 4, anchor,
                         escaped(words));
  }
  std::string svg(double width, double height, const char* label) const {
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" role=\"img\" "
        "aria-label=\"{2}\" "
        "font-family=\"sans-serif\" font-size=\"12\" fill=\"{3}\">\n<rect width=\"100%\" height=\"100%\" "
        "fill=\"#fff\"/>\n{4}</svg>\n",
        width, height, label, kInk, body_);
  }

 private:
  std::string body_;
};

// By its place among demi's strategies, so that it has one colour in all the results of a build. People who are
// colour-blind can tell the first eight apart.
const char* colour_of(const Grid& grid, const std::string& strategy) {
  constexpr const char* kColours[] = {"#d55e00", "#cc79a7", "#56b4e9", "#332288", "#999999", "#e69f00",
                                      "#009e73", "#0072b2", "#882255", "#999933", "#44aa99", "#aa4499"};
  if (strategy == "hotspot") return "#000000";
  std::set<std::string> names{strategy};
  for (const Strategy& each : grid.strategies) names.insert(each.name);
  // A stored result may list none.
  for (const Cell& cell : grid.cells) {
    if (!is_floor(cell) && cell.strategy != "hotspot") names.insert(cell.strategy);
  }
  return kColours[std::distance(names.begin(), names.find(strategy)) % std::size(kColours)];
}

bool is_measured(const Measurement& cell) { return cell.median > 0 && cell.low > 0 && cell.high > 0; }

// Both axes are logarithmic, and the same in every chart so that results can be held side by side.
class Axes {
 public:
  static constexpr double kWidth = 310, kHeight = 270;

  explicit Axes(Point corner) : corner_(corner) {}

  Point at(int receivers, double ns) const {
    double across = std::log2(std::clamp(receivers, 1, kMostReceivers)) / std::log2(kMostReceivers);
    double up = std::log2(std::clamp(ns, kLeastNs, kMostNs) / kLeastNs) / std::log2(kMostNs / kLeastNs);
    return {corner_.x + 50 + across * (kWidth - 70), corner_.y + kHeight - 45 - up * (kHeight - 75)};
  }

  void draw(Drawing& drawing, const Panel& panel) const {
    drawing.text({corner_.x + kWidth / 2 + 15, corner_.y + 12}, panel.title, "middle");
    drawing.text({corner_.x + 42, corner_.y + 12}, "ns", "end");
    drawing.text({corner_.x + kWidth / 2 + 15, corner_.y + kHeight - 17}, "receiver classes", "middle");
    for (int step = 0; kLeastNs * (1 << step) <= kMostNs; ++step) {
      double ns = kLeastNs * (1 << step);
      drawing.line({at(1, ns), at(kMostReceivers, ns)}, kGridColour);
      drawing.text({at(1, ns).x - 8, at(1, ns).y}, fmt::format("{}", ns), "end");
    }
    for (int receivers = 1; receivers <= kMostReceivers; receivers *= 2) {
      drawing.text({at(receivers, 0).x, at(receivers, 0).y + 12}, std::to_string(receivers), "middle");
    }
  }

 private:
  static constexpr int kMostReceivers = 16;
  static constexpr double kLeastNs = 0.25, kMostNs = 64;

  Point corner_;
};

void draw_curves(Drawing& drawing, const Axes& axes, const Grid& grid, const Panel& panel) {
  std::map<std::string, std::map<int, const Cell*>> curves;
  for (const Cell* cell : panel.cells) {
    if (is_measured(*cell)) curves[series_name(*cell)][cell->receivers] = cell;
  }
  for (const auto& [name, cells] : curves) {
    const Cell& first = *cells.begin()->second;
    const char* colour = colour_of(grid, first.strategy);
    std::vector<Point> points;
    for (const auto& [receivers, cell] : cells) {
      points.push_back(axes.at(receivers, *cell->median));
      drawing.line({axes.at(receivers, *cell->low), axes.at(receivers, *cell->high)}, colour);
      drawing.dot(
          points.back(), 2.5, colour,
          fmt::format("{}: {:.2f} ns ({:.2f} to {:.2f}) {}", name, *cell->median, *cell->low, *cell->high, cell->used));
    }
    drawing.line(points, colour, 1.7, first.inlining == "on");
  }
}

// A ruler from zero to a round number, for the charts whose rows each have a name.
class Ruler {
 public:
  static constexpr double kLeft = 270, kLength = 520, kRow = 22, kWidth = kLeft + kLength + 40;

  explicit Ruler(double most) {
    double rough = std::clamp(most, 1e-3, 1e15) / 8, unit = std::pow(10, std::floor(std::log10(rough)));
    step_ = unit * (rough <= 2 * unit ? 2 : rough <= 5 * unit ? 5 : 10);
    steps_ = static_cast<int>(std::ceil(rough * 8 / step_));
  }

  Point at(double value, double row) const { return {kLeft + value / (step_ * steps_) * kLength, (row + 2) * kRow}; }
  static double height(size_t rows) { return static_cast<double>(rows + 3) * kRow; }

  void draw(Drawing& drawing, const Words& names, const std::string& title) const {
    auto rows = static_cast<double>(names.size());
    drawing.text({kLeft, kRow / 2}, title);
    for (int i = 0; i <= steps_; ++i) {
      drawing.line({at(i * step_, -0.6), at(i * step_, rows - 0.4)}, kGridColour);
      drawing.text(at(i * step_, rows), fmt::format("{:g}", i * step_), "middle");
    }
    for (size_t row = 0; row < names.size(); ++row)
      drawing.text({kLeft - 10, at(0, static_cast<double>(row)).y}, names[row], "end");
  }

 private:
  double step_;
  int steps_;
};

std::string bar_chart(const Comparison& comparison) {
  Unit unit = unit_of(comparison);
  Words names;
  double most = 0;
  for (const Variant& cell : comparison.cells) {
    names.push_back(cell.name);
    most = std::max(most, cell.high.value_or(0) / unit.size);
  }
  if (most == 0) return "";
  Drawing drawing;
  Ruler ruler(most);
  ruler.draw(drawing, names, fmt::format("{} {}, with intervals", unit.name, unit.of_what));
  for (double row = 0; const Variant& cell : comparison.cells) {
    if (is_measured(cell)) {
      drawing.line({ruler.at(0, row), ruler.at(*cell.median / unit.size, row)}, "#9ecae1", 14);
      drawing.line({ruler.at(*cell.low / unit.size, row), ruler.at(*cell.high / unit.size, row)}, kInk, 2);
      drawing.dot(ruler.at(*cell.median / unit.size, row), 3, kInk,
                  fmt::format("{:.1f} {}", *cell.median / unit.size, unit.name));
    }
    ++row;
  }
  return drawing.svg(Ruler::kWidth, Ruler::height(names.size()), "The time for each combination of flags");
}

std::string sweep_chart(const Plot& plot, Unit unit) {
  constexpr const char* kColours[Plot::kMostCurves] = {"#0072b2", "#d55e00", "#009e73",
                                                       "#e69f00", "#cc79a7", "#000000"};
  constexpr double kLeft = 70, kTop = 35, kWidth = 520, kHeight = 280, kLegend = kLeft + kWidth + 35, kLetter = 7;
  auto at = [](double x, double y) { return Point{kLeft + x * kWidth, kTop + (1 - y) * kHeight}; };
  Drawing drawing;
  drawing.text({kLeft, 12}, plot.title);
  for (const Plot::Tick& tick : plot.up) {
    drawing.line({at(0, tick.at), at(1, tick.at)}, kGridColour);
    drawing.text({kLeft - 10, at(0, tick.at).y}, tick.text, "end");
  }
  for (double free_from = 0; const Plot::Tick& tick : plot.across) {
    double middle = at(tick.at, 0).x, half = kLetter * static_cast<double>(tick.text.size() + 1) / 2;
    if (middle - half < free_from) continue;
    drawing.text({middle, kTop + kHeight + 15}, tick.text, "middle");
    free_from = middle + half;
  }
  size_t longest = 0;
  for (size_t i = 0; i < plot.curves.size(); ++i) {
    const Plot::Curve& curve = plot.curves[i];
    std::vector<Point> points;
    for (const Plot::Point& point : curve.points) {
      const Variant& cell = *point.cell;
      // Side by side, so that no interval hides another.
      double x = point.x + 3 * static_cast<double>(i) / kWidth;
      points.push_back(at(x, point.y));
      drawing.line({at(x, point.low), at(x, point.high)}, kColours[i]);
      drawing.dot(points.back(), 3, kColours[i],
                  fmt::format("{}: {:.2f} {} ({:.2f} to {:.2f})", cell.name, *cell.median / unit.size, unit.name,
                              *cell.low / unit.size, *cell.high / unit.size));
    }
    drawing.line(points, kColours[i], 1.7, curve.is_level);
    double y = kTop + 18 * static_cast<double>(i);
    drawing.line({{kLegend, y}, {kLegend + 26, y}}, kColours[i], 2, curve.is_level);
    drawing.text({kLegend + 32, y}, curve.name);
    longest = std::max(longest, curve.name.size());
  }
  return drawing.svg(kLegend + 45 + kLetter * static_cast<double>(longest), kTop + kHeight + 35,
                     "The time at each value of a flag");
}

}  // namespace

std::string curves_chart(const Grid& grid) {
  std::vector<Panel> panels = panels_of(grid);
  if (panels.empty()) return "";
  size_t columns = std::ranges::count_if(
      panels, [&](const Panel& panel) { return panel.cells[0]->call == panels[0].cells[0]->call; });
  size_t rows = (panels.size() + columns - 1) / columns;
  double right = static_cast<double>(columns) * Axes::kWidth;

  Drawing drawing;
  std::set<std::string> in_legend;
  for (size_t i = 0; i < panels.size(); ++i) {
    size_t row = i / columns;
    Axes axes({static_cast<double>(i % columns) * Axes::kWidth, static_cast<double>(row) * Axes::kHeight});
    axes.draw(drawing, panels[i]);
    draw_curves(drawing, axes, grid, panels[i]);
    for (const Cell* cell : panels[i].cells) {
      if (!in_legend.insert(series_name(*cell)).second) continue;
      double y = 15 + 18 * static_cast<double>(in_legend.size());
      drawing.line({{right, y}, {right + 26, y}}, colour_of(grid, cell->strategy), 2, cell->inlining == "on");
      drawing.text({right + 32, y}, series_name(*cell));
    }
  }
  return drawing.svg(right + 150, static_cast<double>(rows) * Axes::kHeight,
                     "Nanoseconds a call, by number of receiver classes");
}

std::string comparison_chart(const Comparison& comparison) {
  std::string charts;
  for (const Plot& plot : plots_of(comparison)) charts += sweep_chart(plot, unit_of(comparison));
  return charts.empty() ? bar_chart(comparison) : charts;
}

std::string timeline_chart(const Sites& sites) {
  if (sites.events.empty()) return "";
  auto milliseconds = [](const report::Decision& event) { return static_cast<double>(event.time_ns) / 1e6; };
  Words names;
  std::map<std::string, size_t> counts;
  for (const report::Decision& event : sites.events) {
    std::string name = event.klass + "." + event.method;
    if (counts[name]++ == 0) names.push_back(name);
  }
  // Of a large program, the methods to which most happened.
  constexpr size_t kMostRows = 40;
  if (names.size() > kMostRows) {
    std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return counts[name]; });
    names.resize(kMostRows);
  }
  std::map<std::string, double> rows;
  for (const std::string& name : names) rows.emplace(name, rows.size());
  Drawing drawing;
  Ruler ruler(milliseconds(sites.events.back()));
  ruler.draw(drawing, names, "ms since start: quick compiles (light), full compiles (dark), discarded code (red)");
  for (const report::Decision& event : sites.events) {
    auto row = rows.find(event.klass + "." + event.method);
    if (row == rows.end()) continue;
    bool is_compile = event.kind == "compiled";
    const char* colour = !is_compile ? "#d55e00" : event.choice == "quick" ? "#9ecae1" : "#0072b2";
    drawing.dot(ruler.at(milliseconds(event), row->second + (is_compile ? 0 : 0.25)), 4, colour, describe(event));
  }
  return drawing.svg(Ruler::kWidth, Ruler::height(names.size()), "Timeline of compiles and deoptimizations");
}

}  // namespace demi::lab
