<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>Coast Courier (made up for this example)</title>
    <item>
      <title>Gales stop Friday's island ferry.</title>
      <description>The first boat on Saturday leaves at 07:00.</description>
    </item>
  </channel>
</rss>
