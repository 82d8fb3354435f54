#include "tests/gui/window_driver.hpp"

#include "tests/gui/answer_file_dialog.hpp"
#include "tests/support/files.hpp"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QStyle>
#include <QTabBar>
#include <QTest>

namespace qs::test {

std::string Hands::label(const char* name) const {
    return find<QLabel>(name).text().toStdString();
}

bool Hands::comesToSay(const char* name, const std::string& words) const {
    return eventually([&] { return label(name).find(words) != std::string::npos; });
}

void Hands::click(const char* name) const {
    QTest::mouseClick(&find(name), Qt::LeftButton, {}, {8, find(name).height() / 2});
}

void Hands::type(const char* name, const QString& text) const {
    auto& box = find<QLineEdit>(name);
    box.selectAll();
    QTest::keyClicks(&box, text);
    QTest::keyClick(&box, Qt::Key_Return);
}

void Hands::choose(const char* name, const QString& entry) const {
    auto& list = find<QComboBox>(name);
    const int wanted = list.findText(entry, Qt::MatchStartsWith);
    for (int presses = 0; presses < list.count() && list.currentIndex() != wanted; ++presses)
        QTest::keyClick(&list, list.currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
    ASSERT_EQ(list.currentIndex(), wanted);
}

void Hands::dragSlider(const char* name, int step) const {
    auto& slider = find<QSlider>(name);
    const int handle = slider.style()->pixelMetric(QStyle::PM_SliderLength);
    const auto at = [&](int value) {
        return QPoint(handle / 2 + QStyle::sliderPositionFromValue(0, slider.maximum(), value, slider.width() - handle),
                      slider.height() / 2);
    };
    QTest::mousePress(&slider, Qt::LeftButton, {}, at(slider.value()));
    // A hand passes over every step, and may rest on the way.
    for (int passed = slider.value(); passed != step; QTest::qWait(passed % 3 == 0 ? 60 : 1))
        QTest::mouseMove(&slider, at(passed += passed < step ? 1 : -1));
    QTest::mouseRelease(&slider, Qt::LeftButton, {}, at(step));
    ASSERT_EQ(slider.value(), step);
}

void Hands::openPage(const QString& title) const {
    for (QTabBar* tabs : window_.findChildren<QTabBar*>())
        for (int index = 0; index < tabs->count(); ++index)
            if (tabs->tabText(index).startsWith(title))
                QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(index).center());
}

void Hands::withFile(const QString& path, const std::function<void()>& opener) const {
    QTimer answering;
    QObject::connect(&answering, &QTimer::timeout, [&] { answerFileDialog(path) ? answering.stop() : void(); });
    answering.start(20ms);
    opener();
    EXPECT_FALSE(answering.isActive()) << "no file dialog opened";
}

void Hands::menu(const char* action, const QString& path) const {
    withFile(path, [&] { find<QAction>(action).trigger(); });
}

void Hands::screenshot(const QString& name) const {
    if (const QString folder = qEnvironmentVariable("QUEUESCOPE_TEST_PICTURES"); !folder.isEmpty()) {
        QTest::qWait(60);
        window_.grab().save(folder + "/" + name + ".png");
    }
}

OpenWindow::OpenWindow(const QString& device) : OpenWindow(std::make_unique<ui::MainWindow>(), device) {}

OpenWindow::OpenWindow(std::unique_ptr<ui::MainWindow> opened, const QString& device)
    : Hands(*opened), window(std::move(opened)) {
    window->resize(1366, 700);
    window->show();
    EXPECT_TRUE(comesToSay("machineOrigin", "This PC: "));
    if (!device.isEmpty())
        choose("device", device);
}

bool OpenWindow::measures(std::size_t segment, Nanos time) const {
    return eventually([&] {
        return window->shownRun().read([&](const StoredRun& stored) {
            return stored.run.segments.size() > segment && stored.run.segments[segment].span().length() >= time;
        });
    });
}

void OpenWindow::stop() const {
    click("stop");
    ASSERT_TRUE(eventually([&] { return !window->running(); }));
}

QString deviceUnderTest() {
    return qEnvironmentVariable("QUEUESCOPE_TEST_DEVICE", "sim:server");
}

} // namespace qs::test
