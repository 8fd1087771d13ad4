#include "jit/backend/assembler.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "runtime/base/fatal.h"
#include "runtime/code/code_memory.h"

namespace demi::jit {
namespace {

// Until it is encoded, a slot has one of these for its displacement. No access has such a one of its own.
constexpr Region kSlotNumbers = kCodeRegion;

}  // namespace

void Assembler::Errors::handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) {
  fatal(std::string("the JIT made an instruction that cannot be encoded: ") + message);
}

Assembler::Assembler(bool is_draft) : is_draft_(is_draft) {
  holder_.init(asmjit::Environment::host());
  holder_.setErrorHandler(&errors_);
  holder_.attach(this);
  addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  if (kDebugBuild) addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler);
}

void Assembler::pad(size_t bytes) {
  // Any number of operand-size prefixes may stand before a nop.
  for (size_t i = 1; i <= bytes; ++i) db(i == bytes ? 0x90 : 0x66);
}

void Assembler::align_to(uint32_t bytes) {
  if (is_draft_) return pad(bytes - 1);
  align(asmjit::AlignMode::kCode, bytes);
}

// Backwards, since a jump spans only later ones.
void Assembler::shorten_jumps_like(const Assembler& draft) {
  constexpr uint32_t kShortLength = 2;
  const std::vector<ForwardJump>& jumps = draft.jumps_;
  is_short_.resize(jumps.size());
  // The bytes that are saved from each jump on.
  std::vector<uint32_t> saved(jumps.size() + 1);
  for (size_t i = jumps.size(); i-- > 0;) {
    uint32_t target = draft.holder_.labelOffset(jumps[i].target);
    auto beyond = std::ranges::lower_bound(jumps, target, {}, &ForwardJump::begin) - jumps.begin();
    is_short_[i] = target - jumps[i].end - (saved[i + 1] - saved[beyond]) <= INT8_MAX;
    saved[i] = saved[i + 1] + (is_short_[i] ? jumps[i].end - jumps[i].begin - kShortLength : 0);
  }
}

asmjit::Error Assembler::_emit(asmjit::InstId instruction, const asmjit::Operand_& first,
                               const asmjit::Operand_& second, const asmjit::Operand_& third,
                               const asmjit::Operand_* more) {
  bool jumps_forward = first.isLabel() && !holder_.isLabelBound(first.id());
  if (jumps_forward && jumps_.size() < is_short_.size() && is_short_[jumps_.size()]) short_();
  uint32_t begin = position();
  asmjit::Error error = x86::Assembler::_emit(instruction, first, second, third, more);
  if (jumps_forward) jumps_.push_back({begin, position(), first.as<Label>()});
  if (depths_ != nullptr) follow_stack(instruction, first, second);
  if (is_draft_) return error;
  for (const asmjit::Operand_* operand : {&first, &second, &third}) note_mention(*operand, begin);
  return error;
}

x86::Mem Assembler::slot_at(Register base, uint32_t offset, Mention::Kind kind, const void* owner) {
  slots_.push_back({kind, offset, reinterpret_cast<uintptr_t>(owner)});
  return at(base, kSlotNumbers.begin + slots_.size() - 1);
}

// In the last instruction, where only an immediate can follow it.
uint32_t Assembler::find_displacement(uint32_t displacement, uint32_t begin) const {
  uint32_t found = Mention::kNotFound;
  for (uint32_t immediate_bytes : {0, 1, 2, 4}) {
    if (position() - begin <= sizeof displacement + immediate_bytes) break;
    uint32_t offset = position() - sizeof displacement - immediate_bytes;
    if (std::memcmp(bufferData() + offset, &displacement, sizeof displacement) != 0) continue;
    if (found != Mention::kNotFound) return Mention::kNotFound;
    found = offset;
  }
  return found;
}

void Assembler::note_mention(const asmjit::Operand_& operand, uint32_t begin) {
  if (operand.isImm()) {
    auto value = operand.as<Imm>().valueAs<uint64_t>();
    if (!Mention::may_be_address(value)) return;
    uint32_t bytes = value > UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
    bool is_last = position() - begin > bytes && std::memcmp(bufferPtr() - bytes, &value, bytes) == 0;
    mentions.push_back({Mention::kImmediate, is_last ? position() - bytes : Mention::kNotFound, value});
  } else if (operand.isMem()) {
    auto displacement = static_cast<uint32_t>(operand.as<x86::Mem>().offsetLo32());
    if (Mention::may_be_address(displacement)) {
      bool is_absolute = !operand.as<x86::Mem>().hasBase();
      mentions.push_back(
          {Mention::kPlace, is_absolute ? find_displacement(displacement, begin) : Mention::kNotFound, displacement});
    } else if (operand.as<x86::Mem>().hasBaseReg() && displacement - kSlotNumbers.begin < slots_.size()) {
      Mention slot = slots_[displacement - kSlotNumbers.begin];
      // Its base is a register that needs no further byte, after a prefix, an opcode and a byte for the operands.
      uint32_t offset = begin + 3;
      DEMI_CHECK(std::memcmp(bufferData() + offset, &displacement, sizeof displacement) == 0);
      std::memcpy(bufferData() + offset, &slot.offset, sizeof slot.offset);
      mentions.push_back({slot.kind, offset, slot.value});
    }
  }
}

void Assembler::note_depths_in(std::vector<StackDepth>& depths) {
  depths_ = &depths;
  depths.push_back({position()});
}

void Assembler::set_depth(int32_t words, bool is_from_rbx) {
  if (depths_ != nullptr && (words != depth() || is_from_rbx != depths_->back().is_from_rbx))
    depths_->push_back({position(), words, is_from_rbx});
}

void Assembler::follow_stack(asmjit::InstId instruction, const asmjit::Operand_& first,
                             const asmjit::Operand_& second) {
  if (instruction == x86::Inst::kIdPush) set_depth(depth() + 1);
  if (instruction == x86::Inst::kIdPop) set_depth(depth() - 1);
  if (first != x86::rsp || !second.isImm()) return;
  int32_t words = second.as<Imm>().valueAs<int32_t>() / static_cast<int32_t>(sizeof(Value));
  if (instruction == x86::Inst::kIdSub) set_depth(depth() + words);
  if (instruction == x86::Inst::kIdAdd) set_depth(depth() - words);
}

uint32_t Assembler::transfer(std::initializer_list<uint8_t> opcode, CodeAddress target) {
  size_t room = kAtomicPatchBlock - (position() + opcode.size()) % kAtomicPatchBlock;
  if (is_draft_) room = sizeof(uint32_t) - 1;
  if (target == 0 && room < sizeof(uint32_t)) pad(room);
  embed(opcode.begin(), opcode.size());
  uint32_t displacement = position();
  dd(0);
  if (target != 0) transfers_.emplace_back(displacement, target);
  return displacement;
}

void Assembler::copy_to(CodeAddress address) {
  DEMI_CHECK(!holder_.hasUnresolvedLinks() && !holder_.hasRelocEntries());
  for (auto [displacement, target] : transfers_) {
    uint32_t distance = target - (address + displacement + sizeof distance);
    std::memcpy(bufferData() + displacement, &distance, sizeof distance);
    mentions.push_back({Mention::kTransfer, displacement});
  }
  for (const auto& [place, label] : addresses_) {
    uint32_t absolute = address + holder_.labelOffset(label);
    std::memcpy(bufferData() + place, &absolute, sizeof absolute);
    mentions.push_back({Mention::kOwnAddress, place});
  }
  write_code(address, {bufferData(), offset()});
}

}  // namespace demi::jit
