// What a command line of demi's means. demi itself is asked, so the lab has no parser of its own to disagree with it.
#pragma once

#include <cstdint>
#include <string>

#include "tools/host/process.h"

namespace demi::lab {

struct Launch {
  enum class Kind : uint8_t { kNothing, kClass, kJar, kModule, kSource };

  // Each is one word, with its value. None gives the class path or says what to run.
  host::Words flags;
  // With its wildcards expanded. It may come from CLASSPATH, or be demi's default.
  host::Words class_path;
  Kind kind = Kind::kNothing;
  std::string target;
  host::Words arguments;
  // "on" if --saved-code asks for that, and no other flag rules it out.
  std::string saved_code = "off";
};

// Throws std::runtime_error, in demi's words, if demi refuses them.
Launch read_launch(const host::Words& words);

// Of flags that are one word each, those that java takes too, and those that javac needs to compile for them.
host::Words flags_for_java(host::Words flags);
host::Words flags_for_javac(const host::Words& flags);

}  // namespace demi::lab
