import { strings } from '../kit';

export const t = strings({
  images: ['Pictures', '图片'],
  imagesHint: [
    'With an OpenAI-compatible image service, the illustrator can paint. Without one, he draws flat pictures himself.',
    '接入兼容 OpenAI 的图片服务后，插画师就能生成图片；否则他会自己绘制扁平风格的插图。',
  ],
  speech: ['Speech', '语音'],
  speechHint: [
    'An OpenAI-compatible speech service sounds the most natural. Without one, a voice on this computer reads.',
    '兼容 OpenAI 的语音服务听起来最自然；没有时，由这台电脑上的语音朗读。',
  ],
  prices: ['Market prices', '行情'],
  pricesHint: [
    'With a free Twelve Data key, the quant can fetch prices. Without one, she works from your price files.',
    '填入免费的 Twelve Data 密钥后，量化分析师就能获取行情；否则她使用你提供的行情文件。',
  ],
  imageService: ['Image service', '图片服务'],
  speechService: ['Speech service', '语音服务'],
  notSetUp: ['Not set up', '尚未设置'],
  keySaved: ['Your key is saved', '密钥已保存'],
  setUp: ['Set up', '设置'],
  address: ['Address', '地址'],
  model: ['Model', '模型'],
  voice: ['Voice (optional)', '音色（可选）'],
  key: ['API key', 'API 密钥'],
  keyHint: ['Leave it empty for a service that needs none.', '不需要密钥的服务可以留空。'],
  perImage: ['Price of one picture, in US dollars', '每张图片的价格（美元）'],
  perMillion: ['Price of a million characters, in US dollars', '每百万字符的价格（美元）'],
  priceHint: [
    'It counts towards your spending limits. Enter 0 if the service is free.',
    '会计入你的花费上限。免费的服务请填 0。',
  ],
  piper: ['Piper voices', 'Piper 语音包'],
  piperHint: [
    'If you have installed Piper, choose the folder with its voices.',
    '如果已安装 Piper，请选择存放语音包的文件夹。',
  ],
  choose: ['Choose a folder', '选择文件夹'],
});
