// Format checking (JVMS 4.8), for class files from outside the JDK. What passes can be parsed with no further check.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/records/attributes.h"
#include "vm/library/known.h"

namespace demi {

// --enable-preview.
inline bool accepts_preview_classes = false;

struct FormatFault {
  KnownClass& error;
  std::string message;
};

// `name` is for the message, and may be empty. Only a new version of Object may lack a superclass. It needs no VM.
std::optional<FormatFault> check_format(Bytes file, std::string_view name, bool is_object = false);

}  // namespace demi
