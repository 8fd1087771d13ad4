// Laying out a sweep's curves, and drawing them in characters.
#include "tools/lab/views/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "tools/lab/results/axes.h"

namespace demi::lab {
namespace {

struct Scale {
  double least, most;
  bool is_logarithmic;

  double at(double value) const {
    double share = is_logarithmic ? std::log(value / least) / std::log(most / least) : (value - least) / (most - least);
    return share > 0 ? std::min(share, 1.0) : 0;
  }
};

// The text of each value that is a number.
using Numbers = std::map<double, std::string>;

// A stored file may hold anything.
bool is_drawable(const Comparison& comparison, const Variant& cell) {
  return cell.values.size() == comparison.axes.size() && cell.low > 1e-6 && cell.low <= cell.median &&
         cell.median <= cell.high && cell.high < 1e15;
}

Numbers numbers_on(const std::vector<const Variant*>& cells, size_t axis) {
  Numbers numbers;
  for (const Variant* cell : cells) {
    if (std::optional<double> number = number_in(cell->values[axis])) numbers[*number] = cell->values[axis];
  }
  return numbers;
}

// Of the two kinds, the one that leaves the smaller gap.
Scale scale_across(const Numbers& numbers) {
  auto widest_gap = [&](const Scale& scale) {
    double widest = 0, before = 0;
    for (const auto& [number, text] : numbers)
      widest = std::max(widest, scale.at(number) - std::exchange(before, scale.at(number)));
    return widest;
  };
  Scale linear{numbers.begin()->first, numbers.rbegin()->first, false}, logarithmic{linear.least, linear.most, true};
  return linear.least > 0 && widest_gap(logarithmic) < widest_gap(linear) ? logarithmic : linear;
}

// Round numbers, evenly spaced, that enclose the times: 1, 3, 10 and so on if those span a factor of ten.
Scale scale_up(double least, double most, Numbers& ticks) {
  bool is_logarithmic = most > 10 * least;
  double rough = std::max(most - least, most / 20) / 4, unit = std::pow(10, std::floor(std::log10(rough)));
  double step = unit * (rough <= 2 * unit ? 2 : rough <= 5 * unit ? 5 : 10);
  auto tick = [&](int index) {
    return is_logarithmic ? std::pow(10, std::floor(index / 2.0)) * (index % 2 == 0 ? 1 : 3) : index * step;
  };
  for (int index = static_cast<int>(std::floor(is_logarithmic ? 2 * std::log10(least) : least / step));
       ticks.size() < 2 || ticks.rbegin()->first < most; ++index) {
    ticks[tick(index)] = fmt::format("{:.10g}", tick(index));
  }
  return {ticks.begin()->first, ticks.rbegin()->first, is_logarithmic};
}

std::vector<Plot::Tick> ticks_on(const Scale& scale, const Numbers& numbers) {
  std::vector<Plot::Tick> ticks;
  for (const auto& [number, text] : numbers) ticks.push_back({scale.at(number), text});
  return ticks;
}

class Canvas {
 public:
  static constexpr int kWidth = 64;

  explicit Canvas(const Plot& plot) : curves_(plot.curves.size()) {
    size_t steps = plot.up.size() - 1;
    rows_.assign(steps * ((11 + steps) / steps) + 1, Words(kWidth + curves_, " "));
  }

  size_t row(double y) const { return std::lround((1 - y) * static_cast<double>(rows_.size() - 1)); }
  // The curves stand side by side at each value, so that none hides another's interval.
  static size_t column(double x, size_t curve) { return std::lround(x * (kWidth - 1)) + curve; }

  void join(const Plot::Point& from, const Plot::Point& to, size_t curve) {
    size_t start = column(from.x, curve), end = column(to.x, curve);
    for (size_t at = start + 2 + start % 2; at + 1 < end; at += 2)
      rows_[row(std::lerp(from.y, to.y, static_cast<double>(at - start) / static_cast<double>(end - start)))][at] = "·";
  }
  void mark(const Plot::Point& point, size_t curve, const char* marker) {
    for (size_t at = row(point.high); at <= row(point.low); ++at) rows_[at][column(point.x, curve)] = "│";
    rows_[row(point.y)][column(point.x, curve)] = marker;
  }

  const std::vector<Words>& rows() const { return rows_; }

 private:
  size_t curves_;
  std::vector<Words> rows_;
};

// A label that would touch the one before it is left out.
std::string labels_across(const Plot& plot, size_t margin) {
  std::string line;
  for (const Plot::Tick& tick : plot.across) {
    size_t start = margin + Canvas::column(tick.at, 0) - std::min(margin, tick.text.size() / 2);
    if (line.empty() || start > line.size()) line += std::string(start - line.size(), ' ') + tick.text;
  }
  return line;
}

}  // namespace

Unit unit_of(const Comparison& comparison) {
  if (comparison.axes.empty() || comparison.axes[0] != kBenchmarkAxis) return {"ms", 1, "from start to exit"};
  double least = INFINITY;
  for (const Variant& cell : comparison.cells) least = std::min(least, cell.median.value_or(least));
  return least < 1e3 ? Unit{"ns", 1} : least < 1e6 ? Unit{"µs", 1e3} : Unit{"ms", 1e6};
}

std::vector<Plot> plots_of(const Comparison& comparison) {
  Unit unit = unit_of(comparison);
  std::vector<const Variant*> cells;
  double least = INFINITY, most = 0;
  for (const Variant& cell : comparison.cells) {
    if (!is_drawable(comparison, cell)) continue;
    cells.push_back(&cell);
    least = std::min(least, *cell.low / unit.size);
    most = std::max(most, *cell.high / unit.size);
  }
  size_t axis = 0;
  for (size_t other = 1; other < comparison.axes.size(); ++other) {
    if (numbers_on(cells, other).size() > numbers_on(cells, axis).size()) axis = other;
  }
  Numbers values = comparison.axes.empty() ? Numbers() : numbers_on(cells, axis), times;
  if (values.size() < 2) return {};
  Scale across = scale_across(values), up = scale_up(least, most, times);

  std::vector<Plot::Curve> curves;
  for (const Variant* cell : cells) {
    std::optional<double> x = number_in(cell->values[axis]);
    Words others = cell->values;
    if (x) others[axis].clear();
    std::string name = name_of(comparison.axes, others);
    auto curve = std::ranges::find_if(
        curves, [&](const Plot::Curve& found) { return x && !found.is_level && found.name == name; });
    if (curve == curves.end()) curve = curves.insert(curve, {name, {}, !x});
    for (double at : x ? std::vector{across.at(*x)} : std::vector{0.0, 1.0})
      curve->points.push_back(
          {at, up.at(*cell->median / unit.size), up.at(*cell->low / unit.size), up.at(*cell->high / unit.size), cell});
    std::ranges::stable_sort(curve->points, {}, &Plot::Point::x);
  }

  std::vector<Plot> plots;
  std::string title = fmt::format("By {}: {} {}, with intervals", comparison.axes[axis], unit.name, unit.of_what);
  for (const Plot::Curve& curve : curves) {
    if (plots.empty() || plots.back().curves.size() == Plot::kMostCurves)
      plots.push_back({title, ticks_on(across, values), ticks_on(up, times), {}});
    plots.back().curves.push_back(curve);
  }
  return plots;
}

Table drawn_in_text(const Plot& plot) {
  constexpr const char* kMarkers[Plot::kMostCurves] = {"●", "○", "■", "□", "▲", "△"};
  Canvas canvas(plot);
  Words legend;
  for (size_t i = 0; i < plot.curves.size(); ++i) {
    const std::vector<Plot::Point>& points = plot.curves[i].points;
    for (size_t next = 1; next < points.size(); ++next) canvas.join(points[next - 1], points[next], i);
    legend.push_back(fmt::format("{} {}", kMarkers[i], plot.curves[i].name));
  }
  for (size_t i = 0; i < plot.curves.size(); ++i) {
    for (const Plot::Point& point : plot.curves[i].points) canvas.mark(point, i, kMarkers[i]);
  }

  Words labels(canvas.rows().size());
  for (const Plot::Tick& tick : plot.up) labels[canvas.row(tick.at)] = tick.text;
  size_t margin = std::ranges::max(labels, {}, &std::string::size).size();
  Words lines;
  for (size_t row = 0; row < labels.size(); ++row) {
    std::string line = fmt::format("{:>{}} {} {}", labels[row], margin, labels[row].empty() ? "│" : "┤",
                                   fmt::join(canvas.rows()[row], ""));
    lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  }
  lines.push_back(fmt::format("{:{}} └{:─<{}}", "", margin, "", Canvas::kWidth + plot.curves.size()));
  lines.push_back(labels_across(plot, margin + 3));
  if (plot.curves.size() > 1) lines.push_back(fmt::format("{}", fmt::join(legend, "   ")));
  Table table = sentences(plot.title, lines);
  table.is_drawing = true;
  return table;
}

}  // namespace demi::lab
