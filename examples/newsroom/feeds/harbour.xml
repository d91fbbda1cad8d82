<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>Harbour notices (made up for this example)</title>
    <item>
      <title>The island ferry will not sail on Friday.</title>
      <description>Gales are forecast. Sailings resume on Saturday at 07:00.</description>
    </item>
    <item>
      <title>The north pier reopens on Monday.</title>
    </item>
  </channel>
</rss>
