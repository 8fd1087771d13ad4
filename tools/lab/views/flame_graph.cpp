#include "tools/lab/views/flame_graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <vector>

#include "tools/lab/views/names.h"
#include "tools/lab/views/page.h"

namespace demi::lab {
namespace {

using report::SampledFrame;

struct Kind {
  std::string_view name;
  const char* colour;
};
// Light enough for dark text. The last is for all else.
constexpr Kind kKinds[] = {{"full", "#6cc5a1"},        {"inlined", "#b9e6f2"}, {"quick", "#f3dd6b"},
                           {"interpreter", "#f09a6a"}, {"native", "#dba6c8"},  {"collector", "#8fa8e8"},
                           {"compiler", "#c9b79c"},    {"vm", "#d4d4d4"}};

size_t kind_of(const SampledFrame& frame, const report::SampledStack& stack) {
  // What is no Java method is part of what the sample was doing.
  std::string name = frame.klass.empty() ? stack.activity : tier_name(frame);
  return std::ranges::find(kKinds, std::end(kKinds) - 1, name, &Kind::name) - kKinds;
}

// A hidden class's number would keep the stacks of two runs from being compared.
std::string name_of(const SampledFrame& frame) {
  return frame.klass.empty() ? frame.symbol : frame.klass.substr(0, frame.klass.find('/')) + "." + frame.method;
}

// Never empty.
std::vector<std::reference_wrapper<const SampledFrame>> shown_frames(const report::Samples& samples,
                                                                     const report::SampledStack& stack) {
  std::vector<std::reference_wrapper<const SampledFrame>> frames;
  for (uint32_t index : stack.frames) {
    if (frames.empty() || !is_glue(samples.frames[index])) frames.emplace_back(samples.frames[index]);
  }
  return frames;
}

// The activations of one method that have the same callers.
struct Bar {
  // The second is for a narrow bar: a method's name says more than the start of its class's.
  std::string label, brief_label;
  uint64_t count = 0;
  std::array<uint64_t, std::size(kKinds)> kinds{};
  // Indexes of bars, by full name.
  std::map<std::string, size_t> callees{};
};

// The first is the whole.
std::vector<Bar> bars_of(const report::Samples& samples) {
  std::vector<Bar> bars{{"all", "all"}};
  for (const report::SampledStack& stack : samples.stacks) {
    size_t bar = 0;
    bars[bar].count += stack.count;
    for (const SampledFrame& frame : shown_frames(samples, stack)) {
      bar = bars[bar].callees.try_emplace(name_of(frame), bars.size()).first->second;
      if (bar == bars.size())
        bars.push_back(frame.klass.empty() ? Bar{frame.symbol, frame.symbol}
                                           : Bar{short_method(frame.klass, frame.method), frame.method});
      bars[bar].count += stack.count;
      bars[bar].kinds[kind_of(frame, stack)] += stack.count;
    }
  }
  return bars;
}

constexpr double kWidth = 1200, kMargin = 10, kRow = 17, kTop = 50, kLetter = 6.7, kNarrowest = 0.5;

std::string legend() {
  std::string svg = fmt::format(
      "<text x=\"{}\" y=\"16\">Each bar is a method, below its caller. Its width is its time, and its colour what it "
      "mostly ran as. Point at it for more.</text>\n",
      kMargin);
  double x = kMargin;
  for (const auto& [name, colour] : kKinds) {
    svg += fmt::format(
        "<rect x=\"{:.0f}\" y=\"27\" width=\"12\" height=\"12\" fill=\"{}\"/><text x=\"{:.0f}\" y=\"37\">{}</text>\n",
        x, colour, x + 16, name);
    x += 36 + kLetter * static_cast<double>(name.size());
  }
  return svg;
}

struct Placement {
  size_t bar;
  std::string name;
  double x;
  int depth;
};

std::string bar_svg(const Bar& bar, const Placement& at, double width, uint64_t total) {
  std::string tip = fmt::format("{}\n{:.1f}%, {} samples", at.name, 100 * fraction(bar.count, total), bar.count);
  for (size_t kind = 0; kind < bar.kinds.size(); ++kind) {
    if (bar.kinds[kind] != 0) tip += fmt::format("; {} {}", kKinds[kind].name, bar.kinds[kind]);
  }
  const Kind& kind =
      at.bar == 0 ? std::end(kKinds)[-1] : kKinds[std::ranges::max_element(bar.kinds) - bar.kinds.begin()];
  double y = kTop + kRow * at.depth;
  std::string svg = fmt::format(R"(<g data-x="{:.3f}" data-width="{:.3f}" data-label="{}"><title>{}</title>)", at.x,
                                width, escaped(bar.label), escaped(tip));
  svg += fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="{}"/>)", at.x, y,
                     width > 3 ? width - 1 : width, kRow - 1, kind.colour);
  if (auto letters = static_cast<size_t>(std::max(width - 5, 0.0) / kLetter); letters >= 5) {
    const std::string& label = bar.label.size() <= letters ? bar.label : bar.brief_label;
    svg += fmt::format("<text x=\"{:.1f}\" y=\"{}\">{}</text>", at.x + 3, y + 12, escaped(clipped(label, letters)));
  }
  return svg + "</g>\n";
}

// A click spreads a bar over the width of the first.
constexpr const char* kZoom = R"js(<style>g { cursor: pointer; }</style>
<script><![CDATA[
const bars = [...document.querySelectorAll('g')].map(g => ({g, x: +g.dataset.x, width: +g.dataset.width}));
const whole = bars[0], letter = document.querySelector('text').getSubStringLength(0, 1);
function zoom(to) {
  const place = x => whole.x + Math.min(Math.max((x - to.x) / to.width, 0), 1) * whole.width;
  for (const {g, x, width} of bars) {
    const left = place(x), room = place(x + width) - left, rect = g.querySelector('rect');
    rect.setAttribute('x', left);
    rect.setAttribute('width', room > 3 ? room - 1 : room);
    const text = g.querySelector('text') || g.appendChild(document.createElementNS(g.namespaceURI, 'text'));
    text.setAttribute('x', left + 3);
    text.setAttribute('y', +rect.getAttribute('y') + 12);
    const label = g.dataset.label, letters = Math.floor((room - 5) / letter);
    text.textContent = label.length <= letters ? label : letters < 5 ? '' : '\u2026' + label.slice(1 - letters);
  }
}
for (const bar of bars) bar.g.addEventListener('click', () => zoom(bar));
document.querySelector('text').textContent += ' Click to zoom; "all" zooms out.';
]]></script>
)js";

}  // namespace

std::string flame_graph(const report::Samples& samples) {
  std::vector<Bar> bars = bars_of(samples);
  auto width_of = [&](size_t bar) { return (kWidth - 2 * kMargin) * fraction(bars[bar].count, bars[0].count); };
  std::string body;
  int deepest = 0;
  for (std::vector<Placement> pending{{0, "all", kMargin, 0}}; !pending.empty();) {
    Placement at = std::move(pending.back());
    pending.pop_back();
    deepest = std::max(deepest, at.depth);
    body += bar_svg(bars[at.bar], at, width_of(at.bar), bars[0].count);
    for (const auto& [name, callee] : bars[at.bar].callees) {
      if (width_of(callee) >= kNarrowest) pending.push_back({callee, name, at.x, at.depth + 1});
      at.x += width_of(callee);
    }
  }
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" role=\"img\" "
      "aria-label=\"Flame graph\" font-family=\"monospace\" font-size=\"11\" fill=\"#111\">\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{2}{3}</svg>\n",
      kWidth, kTop + kRow * (deepest + 1) + kMargin, legend(), body);
}

std::string zoomable_flame_graph(const report::Samples& samples) {
  std::string svg = flame_graph(samples);
  return svg.insert(svg.rfind("</svg>"), kZoom);
}

std::string collapsed_stacks(const report::Samples& samples) {
  std::map<std::string, uint64_t> counts;
  for (const report::SampledStack& stack : samples.stacks) {
    host::Words names;
    for (const SampledFrame& frame : shown_frames(samples, stack)) {
      std::ranges::replace_if(
          names.emplace_back(name_of(frame)), [](unsigned char byte) { return byte == ';' || byte <= ' '; }, '_');
    }
    counts[fmt::format("{}", fmt::join(names, ";"))] += stack.count;
  }
  std::string text;
  for (const auto& [stack, count] : counts) text += fmt::format("{} {}\n", stack, count);
  return text;
}

}  // namespace demi::lab
