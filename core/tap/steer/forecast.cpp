#include "core/tap/steer/forecast.hpp"

#include "core/base/error.hpp"
#include "core/tap/code/nvidias_libraries.hpp"
#include "core/tap/code/registered_fatbins.hpp"
#include "core/tap/host_process.hpp"
#include "core/tap/sightings.hpp"
#include "core/tap/steer/kernel_copy.hpp"

#include <cstdlib>
#include <set>

namespace qs::tap {
namespace {

/// A shorter kernel would be safe on a card 25 times slower.
constexpr Nanos kWorthAForecast = 20ms;
constexpr std::size_t kMostKeptBytes = 256 << 20;

struct ForecastInputs {
    std::mutex telling;                                    ///< The exit waits for a forecast that is under way.
    std::mutex mutex;                                      ///< It guards the rest.
    std::vector<std::shared_ptr<const ShippedPtx>> images; ///< They stay after an unload, which a record may trail.
    std::size_t keptBytes = 0;
    std::set<std::string> kernelsFromPython;
    std::map<std::uint64_t, Obstacle> launchObstacles;
    std::set<std::uint64_t> longKernels;
    std::vector<std::string> newSymbols;
};

ForecastInputs& forecastInputs() {
    static auto* only = new ForecastInputs;
    return *only;
}

/// The kernel's virtual architecture is known only to the driver. It is taken to be the newest that suits the card.
std::optional<ShippedPtx::Source> likelySource(const ShippedPtx& image, unsigned card) try {
    for (unsigned architecture = card; architecture > 0; --architecture)
        if (std::optional<ShippedPtx::Source> source = image.sourceOf(card, architecture))
            return source;
    return std::nullopt;
} catch (const DamagedData&) {
    return std::nullopt;
}

bool hasKernel(const std::string& ptx, const std::string& symbol) {
    return ptx.find(".entry " + symbol + "(") != std::string::npos;
}

std::optional<SplitObstacle> obstacleInCode(const ptx::Module& module, const std::string& symbol) try {
    return obstacleIn(ptx::pausableCopyOf(module, symbol, {}));
} catch (const ptx::Refusal& refusal) {
    return obstacleFor(refusal);
}

void tellForecast(const std::string& symbol, const std::optional<SplitObstacle>& obstacle) {
    tell(TapForecast{.name = kernelNameFor(symbol.c_str()),
                     .what = obstacle && !obstacle->what.empty() ? nameFor(obstacle->what, codeNames) : 0,
                     .obstacle = static_cast<std::uint32_t>(obstacle.value_or(SplitObstacle()).kind),
                     .hasObstacle = obstacle ? 1U : 0U});
}

} // namespace

void noteImageForForecast(std::string_view image) {
    if (isCalledByNvidiasLibrary())
        return;
    auto shipped = std::make_shared<const ShippedPtx>(image);
    ForecastInputs& inputs = forecastInputs();
    const std::scoped_lock lock(inputs.mutex);
    inputs.keptBytes += shipped->empty() ? 0 : image.size();
    if (!shipped->empty() && inputs.keptBytes <= kMostKeptBytes)
        inputs.images.push_back(std::move(shipped));
}

void notePythonCodeForForecast(std::string_view cubin) {
    const std::scoped_lock lock(forecastInputs().mutex);
    forecastInputs().kernelsFromPython.merge(kernelsIn(cubin));
}

void noteLaunchForForecast(std::uint64_t kernel, Obstacle obstacle) {
    const std::scoped_lock lock(forecastInputs().mutex);
    forecastInputs().launchObstacles[kernel] = obstacle;
}

void noteWorkForForecast(const TapWork& work, const char* symbol) {
    if (symbol == nullptr || theTap().orders || (work.end != 0ns && work.end - work.start < kWorthAForecast))
        return;
    ForecastInputs& inputs = forecastInputs();
    const std::scoped_lock lock(inputs.mutex);
    const bool isNewlyInGraph =
        work.graph != 0 && inputs.launchObstacles.try_emplace(work.name, Obstacle::Captured).second;
    if (inputs.longKernels.insert(work.name).second || isNewlyInGraph)
        inputs.newSymbols.emplace_back(symbol);
}

void tellForecasts() try {
    // A forked child, or a process that Windows is ending, may have lost the thread that holds these locks.
    if (theTap().process != theTap().tracedProcess || holdsLoaderLock())
        return;
    ForecastInputs& inputs = forecastInputs();
    const std::scoped_lock telling(inputs.telling);
    std::unique_lock lock(inputs.mutex);
    std::vector<std::string> symbols = std::exchange(inputs.newSymbols, {});
    const char* card = std::getenv(kTapArchitectureVariable);
    if (symbols.empty() || card == nullptr)
        return;
    auto images = inputs.images;
    const auto kernelsFromPython = inputs.kernelsFromPython;
    const auto launchObstacles = inputs.launchObstacles;
    const bool hasAllImages = inputs.keptBytes <= kMostKeptBytes;
    lock.unlock();

    std::erase_if(symbols, [&](const std::string& symbol) {
        const auto obstacle = launchObstacles.find(kernelNameFor(symbol.c_str()));
        const bool hasObstacle = obstacle != launchObstacles.end();
        if (!hasObstacle && !kernelsFromPython.contains(symbol))
            return false;
        tellForecast(symbol, hasObstacle ? std::optional(SplitObstacle{obstacle->second}) : std::nullopt);
        return true;
    });
    for (const std::string& symbol : anyWasLoadedUnseen() ? symbols : std::vector<std::string>())
        images.push_back(std::make_shared<const ShippedPtx>(registeredFatbinWith(symbol)));
    for (auto image = images.rbegin(); image != images.rend() && !symbols.empty(); ++image) {
        const auto source = likelySource(**image, static_cast<unsigned>(std::strtoul(card, nullptr, 10)));
        const auto isHere = [&](const std::string& symbol) { return source && hasKernel(source->text, symbol); };
        if (std::ranges::none_of(symbols, isHere))
            continue;
        const ptx::Module module(source->text);
        std::erase_if(symbols, [&](const std::string& symbol) {
            if (!isHere(symbol))
                return false;
            tellForecast(symbol, obstacleInCode(module, symbol));
            return true;
        });
    }
    for (const std::string& symbol : hasAllImages ? symbols : std::vector<std::string>())
        tellForecast(symbol, SplitObstacle{Obstacle::NoPtx});
} catch (const std::exception&) {
    return; // The report then makes no forecast.
}

} // namespace qs::tap
