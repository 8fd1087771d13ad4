// The library defines the first class of each shelf itself. For the others, the VM need only be sure of what the search
// would find: a jar is the same as in the run that searched it, and a folder is looked into afresh.
#include "vm/startup/class_path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <ctime>
#include <memory>

#include "runtime/base/clock.h"
#include "runtime/base/concat.h"
#include "runtime/base/files.h"
#include "vm/agents/agent.h"
#include "vm/library/jdk.h"
#include "vm/library/string_view.h"
#include "vm/linker/defining.h"
#include "vm/linker/finding.h"
#include "vm/loader/dormant.h"
#include "vm/loader/module.h"
#include "vm/objects/exceptions.h"
#include "vm/options.h"
#include "vm/startup/checksum.h"

namespace demi {
namespace {

enum class Verdict : uint8_t { kNone, kSame, kOther };

std::span<const SavedSource> saved_sources;
// Of each of those that is a jar.
std::vector<std::atomic<Verdict>> verdicts;
// By the clock that stamps files.
int64_t start_ns = 0;

// One of the library's readers of a folder or a jar. It is valid until something may collect.
class Source {
 public:
  explicit Source(size_t index) {
    Loader* loader = built_in_loaders[static_cast<size_t>(LoaderKind::kApplication)];
    Object* path = loader != nullptr ? jdk::builtin_class_loader.ucp.get(loader->object()) : nullptr;
    if (path == nullptr) return;
    auto* all = static_cast<Array*>(jdk::array_list.element_data.get(jdk::url_class_path.loaders.get(path)));
    if (index < static_cast<size_t>(all->length)) reader_ = all->get(static_cast<int32_t>(index));
  }

  bool exists() const { return reader_ != nullptr; }
  bool is_folder() const { return exists() && jdk::folder_source.is(*reader_->klass); }
  bool is_jar() const { return exists() && jdk::jar_source.is(*reader_->klass); }

  bool is_origin_of(const Class& klass) const {
    Object* domain = jdk::klass.protection_domain.get(klass.mirror);
    Object* code = domain != nullptr ? jdk::protection_domain.codesource.get(domain) : nullptr;
    if (code == nullptr || !exists()) return false;
    return jdk::code_source.location.get(code) ==
           (is_jar() ? jdk::jar_source.csu : jdk::class_source.base).get(reader_);
  }

  // Of a folder. Empty if the library might spell it otherwise.
  std::string file_for(const Class& klass) const {
    std::string path =
        concat({to_utf8(jdk::file.path.get(jdk::folder_source.dir.get(reader_))), "/", klass.name, ".class"});
    return std::ranges::all_of(path, [](char letter) { return letter > 0; }) ? path : "";
  }

  // The descriptor through which the library reads a jar, or -1.
  int open_file() const {
    Object* contents = zip_contents();
    Object* file = contents != nullptr ? jdk::zip_source.zfile.get(contents) : nullptr;
    return file != nullptr ? jdk::file_descriptor.fd.get(jdk::random_access_file.fd.get(file)) : -1;
  }

  SavedSource describe() const {
    if (is_folder()) return {SavedSource::kFolder};
    int file = open_file();
    struct stat status {};
    if (fstat(file, &status) != 0 || !predates_run(status)) return {};
    Object* jar = jdk::jar_source.jar.get(reader_);
    bool is_signed = jdk::zip_source.signature_meta_names.get(zip_contents()) != nullptr;
    SavedSource source{is_signed ? SavedSource::kSignedJar : SavedSource::kJar,
                       jdk::jar_file.is_multi_release.get(jar) ? jdk::jar_file.version_feature.get(jar) : 0,
                       static_cast<uint64_t>(status.st_size)};
    stamp_of(status).copy(source.stamp.data(), source.stamp.size());
    return source;
  }

 private:
  // An index sends the search on to other jars.
  Object* zip_contents() const {
    if (!is_jar() || (jdk::jar_source.index.exists() && jdk::jar_source.index.get(reader_) != nullptr)) return nullptr;
    Object* jar = jdk::jar_source.jar.get(reader_);
    return jar != nullptr ? jdk::zip_resource.zsrc.get(jdk::zip_file.res.get(jar)) : nullptr;
  }

  // Then it is as the library has read it, and any change will give it another stamp. Some file systems count seconds,
  // or pairs of them.
  static bool predates_run(const struct stat& status) {
    int64_t nanos = status.st_ctim.tv_nsec != 0 ? status.st_ctim.tv_nsec : 2 * kNanosPerSecond;
    return status.st_ctim.tv_sec * kNanosPerSecond + nanos < start_ns;
  }

  Object* reader_ = nullptr;
};

// Zero if it cannot be read.
uint64_t checksum_of_file(int file, uint64_t size) {
  constexpr size_t kPiece = 32 * kKiB;
  auto piece = std::make_unique_for_overwrite<char[]>(kPiece);
  uint64_t sum = 0;
  for (uint64_t offset = 0; offset < size; offset += kPiece) {
    size_t bytes = std::min(kPiece, size - offset);
    if (pread(file, piece.get(), bytes, static_cast<off_t>(offset)) != static_cast<ssize_t>(bytes)) return 0;
    sum = checksum({piece.get(), bytes}, sum);
  }
  return sum;
}

bool is_saved_jar(const Source& source, size_t index) {
  if (verdicts[index] == Verdict::kNone) {
    const SavedSource& saved = saved_sources[index];
    SavedSource now = source.describe();
    bool is_same = now.kind >= SavedSource::kJar && now.kind == saved.kind && now.release == saved.release &&
                   now.size == saved.size &&
                   (now.stamp == saved.stamp ||
                    (saved.checksum != 0 && checksum_of_file(source.open_file(), now.size) == saved.checksum));
    verdicts[index] = is_same ? Verdict::kSame : Verdict::kOther;
  }
  return verdicts[index] == Verdict::kSame;
}

bool holds(const std::string& path, Bytes bytes) {
  std::optional<std::string> text = read_file(path, bytes.size());
  return text == std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

// Whether a search of the class path would end in that place, and with the saved class's file.
bool would_find(const Class& saved, size_t place) {
  for (size_t index = 0; index <= place; ++index) {
    Source source(index);
    if (!source.is_folder()) {
      if (!source.exists() || !is_saved_jar(source, index)) return false;
      continue;
    }
    std::string file = source.file_for(saved);
    if (index == place) return holds(file, class_file_of(saved));
    if (file.empty() || access(file.c_str(), F_OK) == 0) return false;
  }
  return true;
}

// Each of these has a say in what the library finds.
bool is_search_plain() {
  auto& manager = jdk::system.security;
  return first_agent == nullptr && vm_options.boot_path.empty() &&
         (!manager.exists() || manager.get(jdk::system.get().mirror) == nullptr);
}

// The built-in loaders pass each other the classes of modules, but ask their parent before the class path.
bool is_sure_of(const Class& saved, const Shelf& shelf, const Class& first, const Loader& asked) {
  if (shelf.source == Shelf::kImage) return is_image_of_saved_classes;
  const Loader* parent = built_in_loaders[static_cast<size_t>(LoaderKind::kPlatform)];
  return &asked == first.loader && (parent == nullptr || parent->find_loaded(saved.name) == nullptr) &&
         Source(shelf.source).is_origin_of(first) && would_find(saved, shelf.source);
}

Class* load_from_shelf(Thread& thread, Loader& asked, std::string_view name) {
  Class* saved = find_saved_class(name);
  const Shelf* shelf = saved != nullptr ? saved->provenance->shelf.load() : nullptr;
  Class* first = shelf != nullptr ? shelf->first.load() : nullptr;
  if (first == nullptr || !is_search_plain() || !is_sure_of(*saved, *shelf, *first, asked)) return nullptr;
  // A mirror never moves.
  Ref* domain = &first->mirror->at<Ref>(jdk::klass.protection_domain.offset());
  Class* klass = define_saved_class(thread, *first->loader, *saved, {.bytes = {}, .protection_domain = domain});
  if (klass != nullptr || pending_is(thread, jdk::virtual_machine_error)) return klass;
  // The library will meet the same fault, with its own frames on the stack.
  saved->provenance->shelf = nullptr;
  if (pending_is(thread, jdk::linkage_error) || pending_is(thread, jdk::security_exception)) take_exception(thread);
  return nullptr;
}

}  // namespace

void watch_class_path(std::span<const SavedSource> saved) {
  start_ns = read_clock_ns(CLOCK_REALTIME_COARSE);
  saved_sources = saved;
  verdicts = std::vector<std::atomic<Verdict>>(saved.size());
  load_saved_class = load_from_shelf;
}

OpenClassPath::OpenClassPath() {
  for (size_t index = 0; Source(index).exists(); ++index) {
    if (sources_.emplace_back(Source(index).describe()).kind == SavedSource::kUnknown) break;
  }
}

bool OpenClassPath::has_changed() const {
  for (size_t index = 0; index < std::min(sources_.size(), saved_sources.size()); ++index) {
    if (sources_[index].kind >= SavedSource::kJar && !is_saved_jar(Source(index), index)) return true;
  }
  return false;
}

std::string OpenClassPath::paths() const {
  std::string paths;
  for (size_t index = 0; index < sources_.size(); ++index) {
    std::array<char, PATH_MAX> path;
    std::string link = "/proc/self/fd/" + std::to_string(Source(index).open_file());
    paths.append(path.data(), std::max<ssize_t>(readlink(link.c_str(), path.data(), path.size()), 0)).push_back('\0');
  }
  return paths;
}

int32_t OpenClassPath::source_of(const Class& klass) const {
  const Provenance& provenance = *klass.provenance;
  if (provenance.is_saved && !provenance.is_defined) {
    const Shelf* shelf = provenance.shelf;
    bool is_there = shelf != nullptr && shelf->source < std::ssize(sources_) && would_find(klass, shelf->source);
    return is_there ? shelf->source : -1;
  }
  for (size_t index = 0; index < sources_.size(); ++index) {
    // Each class of a signed jar has its own signers.
    bool is_plain = sources_[index].kind == SavedSource::kFolder || sources_[index].kind == SavedSource::kJar;
    if (is_plain && Source(index).is_origin_of(klass)) return static_cast<int32_t>(index);
  }
  return -1;
}

void add_checksums(std::span<SavedSource> sources, std::string_view paths) {
  for (SavedSource& source : sources) {
    std::string path(paths.substr(0, paths.find('\0')));
    paths.remove_prefix(path.size() + 1);
    auto is_it = [&](const std::string& stamp) { return std::ranges::equal(stamp, source.stamp); };
    int file = is_it(file_stamp(path)) ? open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0) continue;
    uint64_t sum = checksum_of_file(file, source.size);
    if (is_it(file_stamp(file))) source.checksum = sum;
    close(file);
  }
}

}  // namespace demi
