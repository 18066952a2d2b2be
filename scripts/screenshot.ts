// Takes the README's screenshot of the demo. Needs `npm run build` and Chromium.
import { startDemoCluster } from '../demo/cluster.ts';
import { startBrowser } from '../test/e2e/harness/browser.ts';
import { startExporter } from '../test/e2e/harness/exporter.ts';

const demo = await startDemoCluster();
const exporter = await startExporter(demo.args);
const browser = await startBrowser();
try {
  const page = await browser.open(exporter.url, {
    viewport: { width: 1240, height: 1100 },
    deviceScaleFactor: 1.5,
  });
  // Causes come a moment after the census.
  await page.locator('#cause-volume').waitFor();
  await page.locator('#findings', { hasText: 'shop/reviews' }).waitFor({ state: 'detached' });
  const { y } = await page.locator('.card').nth(6).boundingBox();
  await page.screenshot({ path: 'docs/status-page.png', clip: { x: 0, y: 0, width: 1240, height: y - 1 } });
} finally {
  await browser.stop();
  await exporter.stop();
  demo.stop();
}
