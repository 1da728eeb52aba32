// The images that the folders come from. Two captures of the same code have
// other states, and so a use for other inputs.
#include "tools/engine/jobs/campaign/stages.h"
#include "tools/engine/jobs/merge/merge.h"
#include "tools/engine/new_code/new_code.h"
#include "typesys/support/compression.h"

namespace invivo::merging {
namespace {

constexpr const char *ownImage = "image.ivi";

} // namespace

Result<> openImages(Merge &merge) {
  const JobOptions &options = merge.options;
  const auto fits = [&](const std::vector<Image> &images) {
    return merge.stored.code.empty() ||
           campaign::codeOf(images) == merge.stored.code;
  };
  std::vector<Image> &images = merge.images =
      INVIVO_TRY(openToRun(options.images, {}, {}, options.onNote));
  if (!images.empty() && !fits(images))
    return fail("the folders come from other code than that of {}; give all "
                "the images that were fuzzed, and no other",
                namesOf(images));
  const auto isOpen = [&](const std::string &id) {
    return std::ranges::count(images, id, &Image::id) > 0;
  };
  std::set<Path> tried;
  std::set<std::string> missing;
  for (const Source &source : merge.sources)
    for (const auto &[id, stored] : source.images) {
      for (const Path &path :
           {options.output / ownImage,
            OutputFolder::furtherImage(options.output, id),
            source.folder / ownImage,
            OutputFolder::furtherImage(source.folder, id), Path(stored)})
        if (!isOpen(id) && tried.insert(path).second)
          if (auto opened = openToRun({path}, {}, {}, options.onNote);
              opened && merge.stored.images.contains(opened->front().id) &&
              !isOpen(opened->front().id))
            images.push_back(std::move(opened->front()));
      missing.insert(id);
    }
  std::erase_if(missing, isOpen);
  std::ranges::sort(images, {}, &Image::id);
  merge.hasAllImages = missing.empty() && fits(images);
  if (!missing.empty())
    options.onNote(
        fmt::format("the corpus is not minimised, as the image {} is not where "
                    "its campaign had it; give it with --image",
                    *missing.begin()));
  else if (!merge.hasAllImages) {
    options.onNote("the corpus is not minimised, as its campaigns ran other "
                   "code than their images'");
    // The findings' replay commands name that code, so they must not be
    // rewritten.
    images.clear();
  }
  return {};
}

Result<> keepImages(Merge &merge) {
  const Path &output = merge.output->path();
  for (Image &image : merge.images) {
    const Path folder = absolute(image.path).parent_path();
    if (std::error_code ignored;
        (image.path.filename() == ownImage ||
         image.path.filename() == OutputFolder::furtherImage({}, image.id)) &&
        isPresent(folder / "summary.json") &&
        !equivalent(folder, output, ignored)) {
      const Path copy = isPresent(output / ownImage)
                            ? OutputFolder::furtherImage(output, image.id)
                            : output / ownImage;
      INVIVO_TRY(
          writeFile(copy, INVIVO_TRY(readFile(image.path, maxUncompressedSize)),
                    Readers::Owner));
      image.path = copy;
    }
    merge.stored.images[image.id] = absolute(image.path).lexically_normal();
  }
  return {};
}

} // namespace invivo::merging
