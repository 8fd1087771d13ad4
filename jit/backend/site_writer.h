// Describes the frame at each site: its stack map, and its values for deoptimization.
#pragma once

#include <unordered_map>
#include <vector>

#include "jit/backend/emit.h"

namespace demi::jit {

class SiteWriter {
 public:
  SiteWriter(const Allocation& allocation, Emitted& emitted, bool is_draft)
      : allocation_(allocation), emitted_(emitted), code_(*emitted.code), is_draft_(is_draft) {}

  // Sites come in ascending order. The result is valid until the next call.
  Exit& add(uint32_t offset, const Step& step);

 private:
  uint32_t scope_of(const FrameState& state);
  void add_value(uint32_t slot, Node& value, const RegisterFile& registers);
  Location locate(Node& value, const RegisterFile& registers);
  Location locate_object(const Node& object, const RegisterFile& registers);

  const Allocation& allocation_;
  Emitted& emitted_;
  Code& code_;
  // Code that is only measured needs no descriptions.
  bool is_draft_;
  std::unordered_map<const FrameState*, uint32_t> scopes_;
  std::unordered_map<const Node*, uint32_t> constants_;
  // Of the current site.
  std::vector<const VirtualObject*> shapes_;
};

}  // namespace demi::jit
