#include "vm/startup/origin.h"

#include <link.h>

#include <algorithm>

#include "runtime/base/files.h"
#include "vm/loader/image.h"
#include "vm/loader/module.h"
#include "vm/startup/checksum.h"
#include "vm/startup/parts.h"

namespace demi {
namespace {

std::string_view build_id_among(Region notes, size_t alignment) {
  for (uintptr_t next = notes.begin; next + sizeof(Elf64_Nhdr) <= notes.end;) {
    const auto& note = *at_address<const Elf64_Nhdr>(next);
    std::string_view owner(at_address<char>(next + sizeof note), note.n_namesz);
    uintptr_t body = align_up(next + sizeof note + note.n_namesz, alignment);
    if (note.n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU")) return {at_address<char>(body), note.n_descsz};
    next = align_up(body + note.n_descsz, alignment);
  }
  return {};
}

std::string find_build_stamp() {
  std::string id;
  auto search = [](dl_phdr_info* file, size_t /*size*/, void* found) {
    for (const Elf64_Phdr& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
      if (segment.p_type != PT_NOTE) continue;
      uintptr_t notes = file->dlpi_addr + segment.p_vaddr;
      *static_cast<std::string*>(found) +=
          build_id_among({notes, notes + segment.p_memsz}, std::max<size_t>(segment.p_align, sizeof(Elf64_Word)));
    }
    // The executable comes first.
    return 1;
  };
  dl_iterate_phdr(search, &id);
  return id.empty() ? file_stamp("/proc/self/exe") : id;
}

// Each path ends with a zero byte.
std::string checksum_of_files(std::string_view paths) {
  uint64_t sum = 0;
  for (size_t end = 0; (end = paths.find('\0')) != std::string_view::npos; paths.remove_prefix(end + 1)) {
    std::span<const uint8_t> bytes = jdk_image.find(paths.substr(0, end));
    sum = checksum({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, sum);
  }
  return std::string(bytes_of_value(sum));
}

}  // namespace

const std::string& build_stamp() {
  static const std::string kStamp = find_build_stamp();
  return kStamp;
}

std::string describe_loaded_jdk_classes() {
  std::string paths;
  for (const Class* klass : loaded_classes()) {
    if (klass->pool == nullptr || klass->is_hidden || !klass->module->is_in_image) continue;
    paths.append("/").append(klass->module->name).append("/").append(klass->name).append(".class").push_back('\0');
  }
  return checksum_of_files(paths) + paths;
}

bool has_jdk_classes(std::string_view description) {
  return description.size() > sizeof(uint64_t) &&
         description.starts_with(checksum_of_files(description.substr(sizeof(uint64_t))));
}

}  // namespace demi
