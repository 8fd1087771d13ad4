#include "tools/sampler/symbols.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <elf.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/base/address_space.h"

namespace demi::sampler {
namespace {

// Without types, parameters, template arguments and the compiler's suffixes.
std::string short_name(const char* symbol) {
  std::unique_ptr<char, void (*)(void*)> demangled(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  std::string_view whole = demangled != nullptr && symbol[0] == '_' ? demangled.get() : symbol;
  std::string name;
  int depth = 0;
  for (char each : whole) {
    if (std::string_view("<([{").find(each) != std::string_view::npos) ++depth;
    if (depth == 0) name += each;
    if (std::string_view(">)]}").find(each) != std::string_view::npos && depth > 0) --depth;
  }
  for (auto [noise, rest] : {std::pair{" const", ""}, {"::::", "::"}}) {
    for (size_t at = 0; (at = name.find(noise)) != std::string::npos;) name.replace(at, std::strlen(noise), rest);
  }
  name.erase(name.find_last_not_of(' ') + 1);
  return name.substr(name.rfind(' ') + 1);
}

// Empty if the file does not have that much.
template <typename T>
std::vector<T> read_part(std::ifstream& file, uint64_t offset, uint64_t bytes) {
  auto size = static_cast<uint64_t>(file.seekg(0, std::ios::end).tellg());
  if (!file || offset > size || bytes > size - offset) return {};
  std::vector<T> part(bytes / sizeof(T));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(part.data()), static_cast<std::streamsize>(part.size() * sizeof(T)));
  return part;
}

void name_from_file(const std::string& path, uintptr_t base, std::map<uintptr_t, std::string>& names) {
  std::ifstream file(path, std::ios::binary);
  std::vector header = read_part<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
  if (header.empty()) return;
  std::vector sections = read_part<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  for (const Elf64_Shdr& table : sections) {
    if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) || table.sh_link >= sections.size()) continue;
    std::vector text = read_part<char>(file, sections[table.sh_link].sh_offset, sections[table.sh_link].sh_size);
    text.push_back('\0');
    for (const Elf64_Sym& symbol : read_part<Elf64_Sym>(file, table.sh_offset, table.sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_name >= text.size()) continue;
      Region function{base + symbol.st_value, base + symbol.st_value + symbol.st_size};
      std::string name;
      for (auto in = names.lower_bound(function.begin); in != names.end() && function.contains(in->first); ++in) {
        if (name.empty()) name = short_name(&text[symbol.st_name]);
        if (!name.empty()) in->second = name;
      }
    }
  }
}

}  // namespace

void name_functions(std::map<uintptr_t, std::string>& names) {
  Dl_info executable{};
  dladdr(reinterpret_cast<void*>(&name_functions), &executable);
  std::map<uintptr_t, std::string> files;
  for (auto& [address, name] : names) {
    Dl_info place{};
    if (dladdr(at_address<void>(address), &place) == 0) {
      name = "[native code]";
      continue;
    }
    name = std::filesystem::path(place.dli_fname).filename();
    files[reinterpret_cast<uintptr_t>(place.dli_fbase)] =
        place.dli_fbase == executable.dli_fbase ? "/proc/self/exe" : place.dli_fname;
  }
  for (const auto& [base, path] : files) name_from_file(path, base, names);
}

}  // namespace demi::sampler
