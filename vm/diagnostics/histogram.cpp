#include "vm/diagnostics/histogram.h"

#include <algorithm>
#include <unordered_map>

#include "runtime/heap/heap.h"
#include "runtime/heap/spaces.h"
#include "runtime/threads/safepoint.h"
#include "vm/diagnostics/formatting.h"
#include "vm/loader/loader.h"
#include "vm/objects/backtrace.h"

namespace demi {
namespace {

struct Row {
  const Class* klass = nullptr;
  size_t count = 0;
  size_t bytes = 0;
};

std::vector<Row> count_objects() {
  std::unordered_map<const Class*, Row> by_class;
  auto add = [&](Object* object) {
    Row& row = by_class[object->klass];
    row = {object->klass, row.count + 1, row.bytes + size_of(object)};
  };
  java_heap.for_each_object(add);
  for (const Class* klass : loaded_classes()) add(klass->mirror);
  std::vector<Row> rows;
  for (const auto& [klass, row] : by_class) rows.push_back(row);
  std::ranges::sort(rows, [](const Row& one, const Row& other) {
    return one.bytes != other.bytes ? one.bytes > other.bytes : one.klass->name < other.klass->name;
  });
  return rows;
}

}  // namespace

std::string class_histogram(Thread& thread) {
  StoppedWorld stopped(thread);
  std::string text = " num     #instances         #bytes  class name (module)\n" + std::string(55, '-') + "\n";
  Row total;
  int rank = 0;
  for (auto [klass, count, bytes] : count_objects()) {
    std::string module = describe_module(*klass->module);
    text += formatted("%4d: %13zu  %13zu  %s", ++rank, count, bytes, klass->java_name().c_str());
    text += module.empty() ? "\n" : " (" + module + ")\n";
    total = {nullptr, total.count + count, total.bytes + bytes};
  }
  return text + formatted("Total %13zu  %13zu\n", total.count, total.bytes);
}

}  // namespace demi
