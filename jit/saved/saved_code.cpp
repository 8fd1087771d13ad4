// In the tables, each pointer is replaced by its Answer. In the instructions and the constants, each address has the
// value of its answer taken from it, and a list says where to add the next run's.
#include "jit/saved/saved_code.h"

#include <cstring>
#include <functional>

#include "runtime/code/code_memory.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

struct Relocation {
  enum Form : uint16_t { kWord, kPointer, kOwnAddress, kTransfer };
  uint32_t offset;
  Answer answer;
  Form form;
};

// Adds what this run has for each place or, with a sign of -1, takes that away.
template <typename ValueOf>
void relocate(void* start, std::span<const Relocation> relocations, CodeAddress begin, int sign, ValueOf value_of) {
  for (auto [offset, answer, form] : relocations) {
    uint64_t amount = form == Relocation::kOwnAddress ? begin
                      : form == Relocation::kTransfer ? -uint64_t{begin}
                                                      : value_of(answer);
    size_t bytes = form == Relocation::kPointer ? sizeof(uint64_t) : sizeof(uint32_t);
    uint64_t word = 0;
    std::memcpy(&word, static_cast<char*>(start) + offset, bytes);
    word += amount * sign;
    std::memcpy(static_cast<char*>(start) + offset, &word, bytes);
  }
}

// The one description of the tables, for both directions.
template <typename Archive>
void transfer(Archive& archive, Emitted& emitted) {
  Code& code = *emitted.code;
  archive.numbers(code.method, code.tier, code.loop_bci, code.is_wide, code.size, code.instructions_size,
                  code.plain_size, code.hot_size, code.frame_words, code.saved_registers,
                  code.belongings.checks_scopes);
  archive.list(code.sites);
  archive.list(code.scopes, &Scope::method);
  archive.list(code.reference_slots);
  archive.list(code.exits);
  archive.list(code.activations, &Activation::profile);
  archive.list(code.values);
  archive.list(code.embedded_references);
  archive.list(code.reference_constants);
  archive.list(code.calls, &DirectCall::callee);
  archive.list(code.assumptions, &Assumption::target, &Assumption::receivers, &Assumption::method);
  archive.list(code.belongings.sources, std::identity());
  archive.list(emitted.embedded_references, std::identity());
  archive.list(emitted.reference_constants, std::identity());
  size_t objects = code.objects.size();
  archive.numbers(objects);
  code.objects.resize(objects);
  for (Unallocated& object : code.objects) {
    archive.numbers(object.klass, object.array_length, object.lock_count, object.is_box);
    archive.list(object.fields);
  }
}

class Saving {
 public:
  explicit Saving(Premises& premises) : premises_(premises) {}

  void numbers(const auto&... each) { out.put<uint32_t>(std::array{number_for(each)...}); }

  template <typename T>
  void list(const std::vector<T>& values, auto... pointers) {
    for ([[maybe_unused]] T& copy : out.put<T>(values)) (replace(std::invoke(pointers, copy)), ...);
  }

  Packer out;

 private:
  uint32_t number_for(Ref* handle) { return premises_.of_handle(handle); }
  template <typename T>
  uint32_t number_for(T* record) {
    return premises_.of(*record);
  }
  uint32_t number_for(auto plain) { return static_cast<uint32_t>(plain); }

  template <typename T>
  void replace(T*& pointer) {
    pointer = at_address<T>(number_for(pointer));
  }
  template <typename T>
  void replace(Low<T>& pointer) {
    pointer = at_address<T>(number_for(pointer.get()));
  }

  Premises& premises_;
};

class Restoring {
 public:
  Restoring(Unpacker& in, const Answers& answers) : in_(in), answers_(answers) {}

  void numbers(auto&... each) {
    const uint32_t* next = in_.take<uint32_t>().data();
    (set(each, *next++), ...);
  }

  template <typename T>
  void list(std::vector<T>& values, auto... pointers) {
    std::span<const T> saved = in_.take<T>();
    values.assign(saved.begin(), saved.end());
    for ([[maybe_unused]] T& value : values)
      (set(std::invoke(pointers, value), low_address(std::invoke(pointers, value))), ...);
  }

 private:
  template <typename T>
  void set(T*& pointer, uint32_t answer) {
    pointer = &answers_.get<T>(answer);
  }
  template <typename T>
  void set(Low<T>& pointer, uint32_t answer) {
    pointer = &answers_.get<T>(answer);
  }
  template <typename T>
  void set(T& plain, uint32_t number) {
    plain = static_cast<T>(number);
  }

  Unpacker& in_;
  const Answers& answers_;
};

// Nothing if it is a number. What might be either, or is neither, cannot be saved.
std::optional<Answer> find_meaning(const Graph& graph, Premises& premises, uint64_t value) {
  Literal::Uses uses = graph.uses_of(static_cast<int64_t>(value));
  std::optional<Answer> record =
      uses.as_class ? premises.of(*at_address<Class>(value)) : premises.find_around(value, false);
  if (uses.as_number == record.has_value()) premises.abandon();
  return record;
}

std::vector<Relocation> relocations_of(const Graph& graph, Premises& premises, std::span<const Mention> mentions) {
  std::vector<Relocation> all;
  all.reserve(mentions.size());
  for (auto [kind, offset, value] : mentions) {
    std::optional<Answer> answer = kNoAnswer;
    Relocation::Form form = Relocation::kWord;
    switch (kind) {
      case Mention::kImmediate:
        answer = find_meaning(graph, premises, value);
        if (value > UINT32_MAX) form = Relocation::kPointer;
        break;
      case Mention::kPlace:
        answer = premises.find_around(value, true);
        if (!answer) premises.abandon();
        break;
      case Mention::kSuperSlot: answer = premises.of_super_slot(*at_address<Class>(value)); break;
      case Mention::kSelectorSlot: answer = premises.of_selector_slot(*at_address<CallTarget>(value)); break;
      case Mention::kOwnAddress: form = Relocation::kOwnAddress; break;
      case Mention::kTransfer: form = Relocation::kTransfer; break;
    }
    if (answer && offset == Mention::kNotFound) premises.abandon();
    if (answer) all.push_back({offset, *answer, form});
  }
  return all;
}

std::vector<Mention> mentions_among(std::span<const Value> constants) {
  std::vector<Mention> mentions;
  for (const Value& constant : constants) {
    auto offset = static_cast<uint32_t>((&constant - constants.data()) * sizeof(Value));
    auto bits = static_cast<uint64_t>(constant.as_long);
    if (Mention::may_be_address(bits)) mentions.push_back({Mention::kImmediate, offset, bits});
  }
  return mentions;
}

}  // namespace

std::string pack_code(const Graph& graph, Premises& premises, const Emitted& emitted) {
  const Code& code = *emitted.code;
  if (!premises.is_complete() || !code.cache_calls.empty()) return {};
  premises.of(*code.method->holder, ClassState::kLinked);
  // An assumption fails for good if it is checked before its classes count.
  for (const Assumption& assumption : code.assumptions) {
    premises.of(*assumption.receivers, ClassState::kLinked);
    premises.of(*assumption.method->holder, ClassState::kLinked);
  }
  Saving saving(premises);
  // The tables are seldom larger than the instructions.
  saving.out.bytes.reserve(2 * size_t{code.size});
  transfer(saving, const_cast<Emitted&>(emitted));
  auto put_relocated = [&]<typename T>(std::span<const T> original, std::span<const Mention> mentions) {
    std::vector<Relocation> relocations = relocations_of(graph, premises, mentions);
    if (!premises.is_complete()) return;
    relocate(saving.out.put(original).data(), relocations, code.begin, -1,
             [&](Answer each) { return premises.value_of(each); });
    saving.out.put<Relocation>(relocations);
  };
  put_relocated(std::span(at_address<const uint8_t>(code.begin), code.size), emitted.mentions);
  put_relocated(std::span(code.constants), mentions_among(code.constants));
  Packer whole;
  return premises.is_complete() && pack_premises(premises, whole) ? std::move(whole.bytes) + saving.out.bytes : "";
}

std::optional<Emitted> unpack_code(Unpacker& in, Answers& answers) {
  Emitted emitted;
  Code& code = *emitted.code;
  code.belongings = std::move(answers.belongings);
  Restoring restoring(in, answers);
  transfer(restoring, emitted);
  code.begin = allocate_code(kMethodCode, code.size);
  if (code.begin == 0) return std::nullopt;
  auto value_of = [&](Answer each) { return answers[each]; };
  write_code(code.begin, in.take<uint8_t>());
  relocate(writable_code(code.begin), in.take<Relocation>(), code.begin, 1, value_of);
  restoring.list(code.constants);
  relocate(code.constants.data(), in.take<Relocation>(), code.begin, 1, value_of);
  return emitted;
}

}  // namespace demi::jit
