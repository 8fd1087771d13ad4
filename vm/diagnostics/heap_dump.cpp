// HPROF 1.0.2 is a series of records, each with a tag, a time and a length, in which numbers are big-endian. An object
// is known by its address, and a class by its mirror's.
#include "vm/diagnostics/heap_dump.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "runtime/base/clock.h"
#include "runtime/base/concat.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/heap.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walker.h"
#include "vm/diagnostics/formatting.h"
#include "vm/interpreter/frame_roots.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"
#include "vm/objects/threads.h"

namespace demi {
namespace {

enum class Record : uint8_t { kText = 1, kClass = 2, kFrame = 4, kTrace = 5, kSegment = 0x1c, kEnd = 0x2c };
// Within a segment.
enum class Entry : uint8_t {
  kVariableRoot = 3,
  kClassRoot = 5,
  kThreadRoot = 8,
  kClass = 0x20,
  kInstance = 0x21,
  kObjectArray = 0x22,
  kPrimitiveArray = 0x23,
  kOtherRoot = 0xff,
};

constexpr size_t kIdBytes = 8;
// Every object names the place where it was made, and nobody knows that. Each thread's trace has its number plus this.
constexpr uint32_t kEmptyTrace = 1;
constexpr int32_t kNativeLine = -3;
// So that its length fits in a signed int. A longer array gets a segment to itself, and is cut short at 4 GiB.
constexpr size_t kSegmentBytes = 1024 * kMiB;
constexpr size_t kMostArrayBytes = UINT32_MAX - 32;

uint8_t code_of(Type type) {
  constexpr std::string_view kFromFour = "ZCFDBSIJ";
  return type == Type::kRef ? 2 : 4 + kFromFour.find(static_cast<char>(type));
}
size_t bytes_of(Type type) { return type == Type::kRef ? kIdBytes : size_t{1} << size_shift(type); }

// After a failure it writes nothing more.
class Output {
 public:
  explicit Output(int file) : file_(file), buffer_(kMiB) {}

  size_t position() const { return written_ + used_; }
  int error() const { return error_; }

  void number(uint64_t value, size_t bytes) {
    if (used_ + sizeof value > buffer_.size()) flush();
    uint64_t swapped = __builtin_bswap64(value << 8 * (sizeof value - bytes));
    std::memcpy(&buffer_[used_], &swapped, sizeof swapped);
    used_ += bytes;
  }
  void u1(auto value) { number(static_cast<uint8_t>(value), 1); }
  void u2(uint64_t value) { number(value, 2); }
  void u4(uint64_t value) { number(value, 4); }
  void id(uint64_t value) { number(value, kIdBytes); }
  void text(std::string_view bytes) {
    for (char each : bytes) u1(each);
  }

  void patch_u4(size_t place, uint32_t value) {
    flush();
    value = __builtin_bswap32(value);
    write_at(place, {reinterpret_cast<const char*>(&value), sizeof value});
  }
  void flush() {
    write_at(written_, {buffer_.data(), used_});
    written_ += std::exchange(used_, 0);
  }

 private:
  void write_at(size_t place, std::string_view bytes) {
    while (error_ == 0 && !bytes.empty()) {
      ssize_t count = pwrite(file_, bytes.data(), bytes.size(), static_cast<off_t>(place));
      if (count < 0 && errno != EINTR) error_ = errno;
      if (count <= 0) continue;
      place += count;
      bytes.remove_prefix(count);
    }
  }

  int file_;
  std::vector<char> buffer_;
  size_t used_ = 0;
  size_t written_ = 0;
  int error_ = 0;
};

// Calls `visit(Object*)` for what an activation refers to. A compiled frame's references go with its oldest.
template <typename Visit>
void for_each_variable(const Thread& thread, const StackWalker& frame, Visit visit) {
  if (frame.is_suspended()) return;
  if (const InterpretedFrame* own = frame.interpreted()) {
    for_each_reference(*own, map_of(*own), own == thread.top_frame, visit);
  } else if (frame.scope().caller() == nullptr) {
    for_each_reference(frame.compiled(), visit);
  }
}

// The world is stopped.
class Dumper {
 public:
  explicit Dumper(Output& out) : out_(out), classes_(loaded_classes()), threads_(live_threads()) {}

  void write() {
    out_.text("JAVA PROFILE 1.0.2");
    out_.u1(0);
    out_.u4(kIdBytes);
    out_.number(wall_clock_ns() / kNanosPerMilli, 8);
    for (const Class* klass : classes_) declare(*klass);
    write_trace(0, {});
    for (size_t i = 0; i < threads_.size(); ++i) write_trace(i + 1, write_frames(*threads_[i]));

    begin_segment();
    for (const Class* klass : classes_) klass->is_primitive() ? write_instance(klass->mirror) : write_class(*klass);
    java_heap.for_each_object(
        [this](Object* object) { object->klass->is_array() ? write_array(as_array(object)) : write_instance(object); });
    for (size_t i = 0; i < threads_.size(); ++i) write_roots(i + 1, *threads_[i]);
    for_each_held_object([this](Object* object) {
      if (is_shown(object) && roots_.insert(object).second) begin(Entry::kOtherRoot, object);
    });
    end_segment();
    begin(Record::kEnd, 0);
    out_.flush();
  }

 private:
  void begin(Record record, size_t length) {
    out_.u1(record);
    out_.u4(0);
    out_.u4(length);
  }
  void begin_segment() {
    begin(Record::kSegment, 0);
    segment_ = out_.position();
  }
  void end_segment() { out_.patch_u4(segment_ - 4, out_.position() - segment_); }
  void begin(Entry entry, Object* object, size_t data_bytes = 0) {
    if (out_.position() - segment_ + data_bytes > kSegmentBytes) {
      end_segment();
      begin_segment();
    }
    out_.u1(entry);
    reference(object);
  }

  // Only before the first segment may it be new.
  uint64_t text_id(std::string_view text) {
    auto [known, is_new] = texts_.try_emplace(std::string(text), texts_.size() + 1);
    if (is_new) {
      begin(Record::kText, kIdBytes + text.size());
      out_.id(known->second);
      out_.text(text);
    }
    return known->second;
  }

  // A token is the VM's own, and is not in the dump.
  static bool is_shown(Object* object) {
    return object != nullptr && (!kMirrorRegion.contains(address_of(object)) || object->klass == &jdk::klass.get());
  }
  void reference(Object* object) { out_.id(is_shown(object) ? address_of(object) : 0); }
  void value(Type type, const void* place) {
    if (type == Type::kRef) return reference(*static_cast<const Ref*>(place));
    uint64_t bits = 0;
    std::memcpy(&bits, place, bytes_of(type));
    out_.number(bits, bytes_of(type));
  }

  // What a mirror refers to is shown among its class's statics, in angle brackets.
  static bool is_held_by_mirrors(const Field& field) { return !field.is_static() && field.type() == Type::kRef; }
  static std::string bracketed(const Field& field) { return concat({"<", field.name, ">"}); }

  void declare(const Class& klass) {
    if (klass.is_primitive()) return;
    for (const Field& field : klass.fields) {
      text_id(field.name);
      if (jdk::klass.is(klass) && is_held_by_mirrors(field)) text_id(bracketed(field));
    }
    uint64_t name = text_id(klass.name);
    begin(Record::kClass, 8 + 2 * kIdBytes);
    out_.u4(serials_.try_emplace(&klass, serials_.size() + 1).first->second);
    reference(klass.mirror);
    out_.u4(kEmptyTrace);
    out_.id(name);
  }

  std::vector<uint64_t> write_frames(const Thread& thread) {
    std::vector<uint64_t> ids;
    for (StackWalker frame(thread); frame.next();) {
      const Method& method = frame.method();
      std::array texts{text_id(method.name), text_id(method.descriptor), text_id(method.holder->source_file)};
      begin(Record::kFrame, 4 * kIdBytes + 8);
      out_.id(ids.emplace_back(++frame_count_));
      for (uint64_t text : texts) out_.id(text);
      out_.u4(serials_[method.holder]);
      out_.u4(method.is_native() ? kNativeLine : method.line_at(frame.bci()));
    }
    return ids;
  }

  void write_trace(size_t thread_number, const std::vector<uint64_t>& frames) {
    begin(Record::kTrace, 12 + frames.size() * kIdBytes);
    out_.u4(kEmptyTrace + thread_number);
    out_.u4(thread_number);
    out_.u4(frames.size());
    for (uint64_t frame : frames) out_.id(frame);
  }

  void write_class(const Class& klass) {
    Object* mirror = klass.mirror;
    begin(Entry::kClass, mirror);
    out_.u4(kEmptyTrace);
    // Its signers, and two ids that the format reserves, are null.
    Object* const none = nullptr;
    for (Object* each : {klass.super != nullptr ? klass.super->mirror.get() : none, klass.loader->object(), none,
                         jdk::klass.protection_domain.get(mirror), none, none}) {
      reference(each);
    }
    out_.u4(field_bytes(klass));
    // No constant pool.
    out_.u2(0);
    std::vector<std::pair<uint64_t, const Field*>> statics;
    std::vector<const Field*> others;
    for (const Field& field : klass.fields) {
      field.is_static() ? statics.push_back({text_id(field.name), &field}) : others.push_back(&field);
    }
    for (const Field& field : jdk::klass.get().fields) {
      if (is_held_by_mirrors(field) && mirror->load_ref(field.offset) != nullptr && statics.size() < UINT16_MAX)
        statics.emplace_back(text_id(bracketed(field)), &field);
    }
    out_.u2(statics.size());
    for (auto [name, field] : statics) {
      out_.id(name);
      out_.u1(code_of(field->type()));
      value(field->type(), address_in(mirror, field->offset));
    }
    out_.u2(others.size());
    for (const Field* field : others) {
      out_.id(text_id(field->name));
      out_.u1(code_of(field->type()));
    }
    if (!klass.is_collectable) begin(Entry::kClassRoot, mirror);
  }

  template <typename Visit>
  static void for_each_instance_field(const Class& klass, Visit visit) {
    for (const Class* each = &klass; each != nullptr; each = each->super) {
      for (const Field& field : each->fields) {
        if (!field.is_static()) visit(field);
      }
    }
  }
  static size_t field_bytes(const Class& klass) {
    size_t bytes = 0;
    for_each_instance_field(klass, [&](const Field& field) { bytes += bytes_of(field.type()); });
    return bytes;
  }

  void write_instance(Object* object) {
    begin(Entry::kInstance, object);
    out_.u4(kEmptyTrace);
    reference(object->klass->mirror);
    out_.u4(field_bytes(*object->klass));
    for_each_instance_field(*object->klass,
                            [&](const Field& field) { value(field.type(), address_in(object, field.offset)); });
  }

  void write_array(Array* array) {
    Type type = array->klass->element_type;
    size_t length = std::min<size_t>(array->length, kMostArrayBytes / bytes_of(type));
    begin(type == Type::kRef ? Entry::kObjectArray : Entry::kPrimitiveArray, array, length * bytes_of(type));
    out_.u4(kEmptyTrace);
    out_.u4(length);
    type == Type::kRef ? reference(array->klass->mirror) : out_.u1(code_of(type));
    for (size_t i = 0; i < length; ++i) value(type, array->data<char>() + (i << size_shift(type)));
  }

  void write_roots(size_t number, const Thread& thread) {
    roots_.insert(thread.java_thread);
    begin(Entry::kThreadRoot, thread.java_thread);
    out_.u4(number);
    out_.u4(kEmptyTrace + number);
    uint32_t depth = 0;
    for (StackWalker frame(thread); frame.next(); ++depth) {
      for_each_variable(thread, frame, [&](Object* object) {
        if (!is_shown(object)) return;
        roots_.insert(object);
        begin(Entry::kVariableRoot, object);
        out_.u4(number);
        out_.u4(depth);
      });
    }
  }

  Output& out_;
  std::vector<Class*> classes_;
  std::vector<Thread*> threads_;
  std::unordered_map<std::string, uint64_t> texts_;
  std::unordered_map<const Class*, uint32_t> serials_;
  std::unordered_set<Object*> roots_;
  uint64_t frame_count_ = 0;
  // Where the open segment's entries start.
  size_t segment_ = 0;
};

}  // namespace

HeapDump write_heap_dump(Thread& thread, const std::string& path) {
  std::string account = "Dumping heap to " + path + " ...\n";
  auto failure = [&](int error) {
    return HeapDump{std::strerror(error),
                    concat({account, "Unable to create ", path, ": ", std::strerror(error), "\n"})};
  };
  int64_t start = monotonic_ns();
  int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return failure(errno);
  Output out(file);
  {
    StoppedWorld stopped(thread);
    Dumper(out).write();
  }
  if (int error = close(file) != 0 ? errno : out.error(); error != 0) {
    unlink(path.c_str());
    return failure(error);
  }
  std::string seconds = decimal(static_cast<double>(monotonic_ns() - start) / kNanosPerSecond, 3);
  return {"", account + formatted("Heap dump file created [%zu bytes in %s secs]\n", out.position(), seconds.c_str())};
}

}  // namespace demi
