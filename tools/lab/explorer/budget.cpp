#include "tools/lab/explorer/budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "tools/lab/explorer/parts.h"

namespace demi::lab {
namespace {

class Packer {
 public:
  Packer(RunIndex& index, const std::vector<Source>& sources) : index_(index), result_(index.result) {
    for (size_t i = 0; i < result_.methods.size(); ++i)
      classes_[result_.methods[i].klass].push_back(static_cast<int>(i));
    for (const Source& source : sources) files_[source.path] = {&source, kLeftOut};
  }

  // What is packed so far does not count. The part that passes the limit is the last.
  void allow(size_t bytes) { room_ = bytes; }

  // With the rest of its class.
  void add_method(int index) {
    ExploredMethod& method = result_.methods[index];
    if (method.bytecode != kLeftOut || room_ == 0) return;
    const std::vector<int>& members = classes_[method.klass];
    int bytecode = add(pack_bytecode(index_, members));
    int source = kLeftOut;
    for (int member : members) {
      auto file = files_.find(source_path_of(result_.methods[member]));
      if (file == files_.end()) continue;
      if (file->second.part == kLeftOut) file->second.part = add(pack_source(file->second.source->lines));
      source = file->second.part;
      break;
    }
    for (int member : members) {
      result_.methods[member].bytecode = bytecode;
      result_.methods[member].source = source;
    }
  }

  void add_code(size_t index) {
    ExploredCompilation& compilation = result_.compilations[index];
    add_method(compilation.method);
    if (compilation.code != kLeftOut || room_ == 0) return;
    compilation.code = add(pack_code(index_, index_.compilations[index]));
    for (int inlined : compilation.inlined) add_method(inlined);
  }

  void add_all(size_t index) {
    add_code(index);
    int& graphs = result_.compilations[index].graphs;
    const CompilationDetails& details = index_.compilations[index];
    if (graphs == kLeftOut && room_ != 0 && !details.graphs.passes.empty()) graphs = add(pack_graphs(details));
  }

 private:
  struct File {
    const Source* source;
    int part;
  };

  int add(std::string part) {
    room_ -= std::min(room_, part.size());
    result_.parts.push_back(std::move(part));
    return static_cast<int>(result_.parts.size()) - 1;
  }

  RunIndex& index_;
  Exploration& result_;
  std::unordered_map<std::string, std::vector<int>> classes_;
  std::unordered_map<std::string, File> files_;
  size_t room_ = std::numeric_limits<size_t>::max();
};

// The indexes of the items, those with the greatest key first.
template <typename Items, typename Key>
std::vector<int> ranked(const Items& items, Key key) {
  std::vector<int> indexes(items.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  std::ranges::stable_sort(indexes, std::greater(), [&](int index) { return key(items[index]); });
  return indexes;
}

void note_what_is_left_out(RunIndex& index) {
  Exploration& result = index.result;
  size_t without_code = 0, without_graphs = 0;
  uint64_t samples = 0;
  for (size_t i = 0; i < result.compilations.size(); ++i) {
    const ExploredCompilation& compilation = result.compilations[i];
    if (compilation.refused) continue;
    bool lacks_code = compilation.code == kLeftOut || index.compilations[i].code.bytes.empty();
    without_code += lacks_code ? 1 : 0;
    without_graphs += compilation.graphs == kLeftOut ? 1 : 0;
    if (lacks_code || compilation.graphs == kLeftOut) samples += compilation.samples;
  }
  auto without_text = std::ranges::count(result.methods, kLeftOut, &ExploredMethod::bytecode);
  if (without_code + without_graphs != 0) {
    result.notes.push_back(
        fmt::format("Of {} compilations, {} lack their IR and {} their assembly. They have {} of the "
                    "{} samples.",
                    result.compilations.size(), without_graphs, without_code, samples, result.samples));
  }
  if (without_text != 0) {
    result.notes.push_back(
        fmt::format("Of {} methods, {} lack their source and bytecode.", result.methods.size(), without_text));
  }
  if (without_code + without_graphs + without_text != 0)
    result.notes.emplace_back(
        "--keep CLASS.METHOD puts all of a method in the page, and --size MB makes room for more.");
}

}  // namespace

Exploration fill_page(RunIndex index, const std::vector<Source>& sources, size_t most_bytes,
                      const std::vector<std::string>& kept) {
  Exploration& result = index.result;
  auto is_own = [&](int method) { return !result.methods[method].library; };
  auto is_kept = [&](int method) {
    return std::ranges::any_of(kept,
                               [&](const auto& name) { return report::names_place(name, result.methods[method]); });
  };
  std::vector<int> methods =
      ranked(result.methods, [](const ExploredMethod& each) { return std::tuple(each.samples, !each.library); });
  std::vector<int> compilations = ranked(result.compilations, [&](const ExploredCompilation& each) {
    return std::tuple(each.samples, each.tier == "full", is_own(each.method));
  });

  Packer packer(index, sources);
  auto add_methods = [&](auto is_wanted) {
    for (int each : methods) {
      if (is_wanted(each)) packer.add_method(each);
    }
  };
  add_methods(is_kept);
  for (int each : compilations) {
    if (is_kept(result.compilations[each].method)) packer.add_all(each);
  }
  packer.allow(most_bytes);
  for (int each : compilations) {
    if (result.compilations[each].samples > 0) packer.add_all(each);
  }
  add_methods([&](int each) { return result.methods[each].samples > 0 || is_own(each); });
  for (int each : compilations) {
    if (result.compilations[each].tier == "full" || is_own(result.compilations[each].method)) packer.add_all(each);
  }
  for (int each : compilations) packer.add_code(each);
  add_methods([](int) { return true; });
  for (int each : compilations) packer.add_all(each);
  note_what_is_left_out(index);
  return std::move(result);
}

}  // namespace demi::lab
