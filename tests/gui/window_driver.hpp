#pragma once

#include "ui/main_window.hpp"

#include <gtest/gtest.h>

namespace qs::test {

/// Works a window through input events, as a person would.
class Hands {
public:
    explicit Hands(QWidget& window) : window_(window) {}

    template <class Widget = QWidget>
    Widget& find(const char* name) const {
        auto* widget = window_.findChild<Widget*>(name);
        if (widget == nullptr)
            throw std::runtime_error(std::string("the window has no ") + name);
        return *widget;
    }

    [[nodiscard]] std::string label(const char* name) const;
    [[nodiscard]] bool comesToSay(const char* name, const std::string& words) const;

    void click(const char* name) const;
    void type(const char* name, const QString& text) const;
    /// Picks the entry of a drop-down list whose text starts so, with the arrow keys.
    void choose(const char* name, const QString& entry) const;
    void dragSlider(const char* name, int step) const;
    void openPage(const QString& title) const;
    /// Does something that opens a file dialog, and answers it.
    void withFile(const QString& path, const std::function<void()>& opener) const;
    void menu(const char* action, const QString& path) const;

    /// Saves a picture if QUEUESCOPE_TEST_PICTURES names a folder.
    void screenshot(const QString& name) const;

private:
    QWidget& window_;
};

/// A main window at the size of a small laptop's screen.
struct OpenWindow : Hands {
    explicit OpenWindow(const QString& device);

    /// Waits until this segment has lasted this long.
    [[nodiscard]] bool measures(std::size_t segment, Nanos time) const;
    void stop() const;
    [[nodiscard]] const Run& run() const { return window->shownRun().unlocked().run; }

    std::unique_ptr<ui::MainWindow> window;

private:
    OpenWindow(std::unique_ptr<ui::MainWindow> opened, const QString& device);
};

/// The simulated server, or the GPU that QUEUESCOPE_TEST_DEVICE names.
QString deviceUnderTest();

} // namespace qs::test
